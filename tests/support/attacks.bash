# The recipes of docs/under-attack.md, each taken from the page and held against its flood in both
# families. They need the network of tests/cli/network.bash, with eth0 attached.
# shellcheck shell=bash

attack_page=$PWD/docs/under-attack.md
attack_tools=$(realpath "$BUILD")/tests/cli
flood_packets=10000

# Runs the commands under a heading.
follow_recipe() {
	local commands
	commands=$(sed -n "/^## $1\$/,/^\`\`\`\$/p" "$attack_page" | sed '1,/^```sh$/d; $d')
	[[ $commands == *"bloomwall limit "* ]]
	bash -ec "$commands"
}

dropped_packets() {
	bloomwall status --json | jq .dropped.packets
}

# besiege SOURCES whole|fragments PROTOCOL SOURCE-PORT PORT BURST RATE
# The client loses nothing, and no more of the flood passes than BURST and RATE a second allow.
besiege() {
	local ends before milliseconds passed
	for ends in "198.18.0.1:$4 -> 192.0.2.1" "[2001:db8:8000::1]:$4 -> [2001:db8:f::1]"; do
		# The client can become a regular only once a shared budget is half whole again.
		(($1 < flood_packets)) || sleep 0.6
		before=$(dropped_packets)
		milliseconds=$("$attack_tools/siege" $flood_packets "$1" "$2" "$3 $ends:$5")
		passed=$((flood_packets - ($(dropped_packets) - before)))
		echo "$3 $ends:$5: $passed of $flood_packets passed in $milliseconds ms"
		((passed < flood_packets && passed <= $6 + $7 * (milliseconds + 40) / 1000))
	done
}

ssh_guessing() {
	follow_recipe "SSH guessing"
	besiege 2 whole tcp 50000 22 $((2 * 20)) 1
}

syn_flood() {
	follow_recipe "A SYN flood"
	besiege $flood_packets whole tcp 50000 443 500 500
	besiege 2 whole tcp 50000 443 $((2 * 200)) $((2 * 50))
}

heavy_sources() {
	follow_recipe "A game server under a few heavy sources"
	besiege 2 whole udp 50000 27015 $((2 * 300)) $((2 * 300))
}

forged_sources() {
	follow_recipe "Forged sources against one port"
	besiege $flood_packets whole udp 50000 27015 500 500
}

# 10 Mbit are 877 of these fragments.
reflection() {
	follow_recipe Reflection
	besiege 1000 whole udp 123 4444 0 0
	besiege 1000 fragments udp 123 4444 877 877
	printf 'answered udp here %s 0 peer %s %s\n' 192.0.2.1 203.0.113.7 53 2001:db8:f::1 2001:db8::7 123 |
		"$attack_tools/probe"
}
