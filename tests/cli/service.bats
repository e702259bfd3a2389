#!/usr/bin/env bats
# The steps of the service, with packets on a veth pair.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

setup_file() {
	make_wire
}

two_files() {
	echo 198.51.100.7 >a
	echo 203.0.113.1 >b
	config "interfaces = wire0" "$@" "[list a]" "file = $PWD/a" "[list b]" "file = $PWD/b"
}

dropping() {
	bloomwall status --json | jq -e '.dropped.packets > 0'
}

program() {
	ip -j link show wire0 | jq '.[0].xdp.prog.id'
}

@test "start filters and stop detaches" {
	two_files
	bloomwall service start
	pings 8
	run -1 pings 7
	bloomwall service stop
	pings 7
}

@test "bans and allowances come back after a crash, with their time, owner and note" {
	two_files
	bloomwall service start
	bloomwall add --for 1h --owner ids --note 'a "scan" # é' 198.51.100.8
	bloomwall add 192.0.2.0/24
	bloomwall allow 198.51.100.7
	bloomwall service save
	reboot
	# Ten minutes pass while the host is down.
	awk '{ if (match($0, /until=[0-9]+/)) sub(/until=[0-9]+/, "until=" substr($0, RSTART + 6, RLENGTH - 6) - 600) } 1' \
		state/default/bans >earlier
	echo "192.0.3.1 ban until=1000" | cat earlier - >state/default/bans
	bloomwall service start
	run -1 pings 8
	pings 7
	blocked 192.0.2.9
	shows .bans 2
	bloomwall bans --json | jq -e '.bans[] | select(.owner == "ids") |
		.note == "a \"scan\" # é" and .seconds_left > 2900 and .seconds_left <= 3001'
}

@test "saving after a crash never overwrites bans that were not yet restored" {
	bloomwall add 192.0.2.1
	bloomwall service save
	reboot
	bloomwall service save
	bloomwall add 192.0.2.2
	bloomwall service save
	reboot
	two_files
	bloomwall service start
	blocked 192.0.2.{1,2}
}

@test "a deleted ban stays deleted over a restart and a reboot" {
	two_files
	bloomwall add 192.0.2.1
	bloomwall service save
	bloomwall del 192.0.2.1
	bloomwall service start
	clear 192.0.2.1
	reboot
	bloomwall service start
	clear 192.0.2.1
}

@test "a damaged file of bans gives back its good lines, and is kept" {
	two_files
	mkdir -p state/default
	printf '192.0.2.1 for=ever\nrubbish\n192.0.2.2' >state/default/bans
	run -2 bloomwall service start
	blocked 192.0.2.1 198.51.100.7
	clear 192.0.2.2
	grep rubbish state/default/bans.unrestored
	bloomwall service save
}

@test "one unreadable list fails start, and the others filter" {
	two_files
	rm b
	run -2 bloomwall service start
	said "b is left out"
	run -1 pings 7
	shows '.configured[1].failure' "\"cannot read $PWD/b: No such file or directory\""
}

@test "on a restart, a list that is missing or damaged stays as it is in force" {
	two_files
	bloomwall service start
	echo 198.51.100.8 >a
	for damage in "truncate -s 0" rm; do
		$damage b
		run -2 bloomwall service start
		blocked 203.0.113.1 198.51.100.8
	done
}

@test "lists never load without their allowlist" {
	two_files "allow = $PWD/allowed"
	run -2 bloomwall service start
	pings 7
	echo 198.51.100.7 >allowed
	bloomwall service start
	reboot
	echo rubbish >allowed
	run -2 bloomwall service start
	pings 7
	blocked 203.0.113.1
}

@test "a restart swaps the program, and no listed packet gets through" {
	two_files
	bloomwall service start
	before=$(program)
	nsenter --net=/run/netns/peer ping -qn -i 0.002 -w 30 -I 198.51.100.7 198.51.100.1 >ping.log 3>&- &
	eventually dropping
	for _ in 1 2 3; do
		bloomwall service start
	done
	kill -INT $!
	wait $! || true
	grep ' 0 received' ping.log
	[[ $(program) != "$before" ]]
}

@test "a restart keeps lists that were loaded by hand or are on trial" {
	two_files
	echo 192.0.2.1 | bloomwall load -
	bloomwall service start
	blocked 192.0.2.1
	bloomwall load --try 1m
	echo 192.0.2.2 >b
	bloomwall service start
	clear 192.0.2.2
	shows '[.trial_seconds_left > 0, .interfaces[].name]' '[true,"wire0"]'
}

@test "at boot the last gateway is spared, and a late interface waits until online" {
	echo 198.51.100.0/24 >a
	config "interfaces = late0" "[list a]" "file = $PWD/a"
	ip route add 192.0.2.0/24 via 198.51.100.9
	run -2 bloomwall service start
	ip route del 192.0.2.0/24
	reboot
	run -0 unshare --net bloomwall service start
	said "late0 is not there yet"
	clear 198.51.100.9
	ip link add late0 type veth peer late1
	bloomwall service online
	blocked 198.51.100.9
	shows '[.interfaces[].name]' '["late0"]'
}

@test "systemd-analyze finds no fault in the units" {
	cp "$top"/packaging/systemd/* .
	sed -i "s|/usr/sbin/bloomwall|$BUILD/bloomwall|" ./*.service
	run -0 systemd-analyze verify --man=no ./*[^@].service ./*.timer ./*.socket bloomwall-interface@2.service
	[[ -z $output ]]
}
