#!/usr/bin/env bats
# `metrics`, `monitor` and `status --watch`, with packets on a veth pair.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

odd='a "quoted" \ naïve} list'

setup_file() {
	make_wire
}

attach() {
	printf '%s\n' 198.51.100.7 2001:db8::7 >a
	echo 198.51.100.8 >b
	bloomwall attach wire0 "$odd=a" b
}

# Reads watched_fates from the state map.
sampling() {
	bpftool -j map dump pinned /sys/fs/bpf/xdp/globals/bloomwall3_state |
		jq -e '.[0].value[28:32] | any(. != "0x00")'
}

not_sampling() {
	pings 7 || ! sampling
}

# Runs `monitor` in the background, into the file "seen".
monitor() {
	bloomwall monitor "$@" >seen 3>&- &
	eventually sampling
}

rates_add_up_to() {
	[[ $(jq -sc '[map(.seconds * .dropped.packets_per_second),
		map(.seconds * (.lists[] | select(.name == "b").packets_per_second))] |
		map(add | round)' rates) == "$1" ]]
}

@test "metrics count each drop, keep names as text, and pass promtool" {
	config "[list gone]" "file = /no/such/file" "[list b]" "file = $PWD/b"
	echo 198.51.100.8 >b
	run -2 bloomwall update
	attach
	touch -d '86410 seconds ago' b
	bloomwall add 198.51.100.9
	run -1 pings 7 3
	run -1 pings 9 2
	bloomwall metrics -o page
	promtool check metrics <page
	grep -Fx 'bloomwall_list_packets_total{list="a \"quoted\" \\ naïve} list",mode="drop"} 3' page
	grep -Fx 'bloomwall_packets_total{verdict="drop",reason="banned"} 2' page
	grep -Fx 'bloomwall_bytes_total{verdict="drop",reason="listed"} 294' page
	grep -Fx 'bloomwall_interface_filtering{interface="wire0",mode="native"} 1' page
	grep -x 'bloomwall_list_age_seconds{list="b",kind="file"} 864..' page
	grep -x 'bloomwall_list_failure_timestamp_seconds{list="gone"} [1-9].*' page
	grep -Fx 'bloomwall_list_failure_timestamp_seconds{list="b"} 0' page
}

@test "metrics show that nothing is loaded, and that the configuration is broken" {
	config "rubbish"
	run -2 bloomwall metrics -o page
	promtool check metrics <page
	grep -x 'bloomwall_loaded 0' page
	grep -x 'bloomwall_config_valid 0' page
}

@test "monitor shows the time, interface, tuple and list of a drop" {
	attach
	bloomwall add 198.51.100.9
	monitor --count 3 --for 10s --rate 100000
	run -1 pings 8
	run -1 pings 9
	peer bash -c 'echo >/dev/udp/2001:db8::1/53'
	wait $!
	run -0 cut -f 2- seen
	[[ ${lines[0]} == $'wire0\ticmp 198.51.100.8 -> 198.51.100.1\tlisted in b' ]]
	[[ ${lines[1]} == $'wire0\ticmp 198.51.100.9 -> 198.51.100.1\tbanned' ]]
	[[ ${lines[2]} == $'wire0\tudp [2001:db8::7]:'*$' -> [2001:db8::1]:53\tlisted in '"$odd" ]]
	age=$(($(date +%s) - $(date -d "$(head -n 1 seen | cut -f 1)" +%s)))
	((age >= 0 && age < 60))
	run -1 sampling
}

@test "monitor --json names a list that was loaded while it ran" {
	echo 192.0.2.1 | bloomwall attach wire0 -
	monitor --json --count 1 --for 10s
	attach
	peer bash -c 'echo >/dev/udp/198.51.100.1/53'
	wait $!
	jq -e --arg odd "$odd" '[.interface, .protocol, .source, .destination_port, .list] ==
		["wire0", "udp", "198.51.100.7", 53, $odd]' seen
}

@test "monitor prints no more lines a second than --rate" {
	attach
	start=$SECONDS
	monitor --rate 2 --for 30s
	peer bash -c 'for _ in {1..500}; do echo >/dev/udp/198.51.100.1/53; done'
	eventually test -s seen
	kill $!
	wait $!
	shows .dropped.packets 500
	(($(wc -l <seen) <= 2 * (SECONDS - start + 2)))
}

@test "sampling ends by itself after monitor is killed" {
	attach
	monitor --for 30s
	kill -KILL $!
	eventually not_sampling
	run -1 pings 7
	run -0 bloomwall monitor --for 100ms
	[[ -z $output ]]
}

@test "status --watch gives rates that add up to the packets, and the busiest list first" {
	attach
	bloomwall status --watch=50ms --json --count 600 >rates 3>&- &
	eventually test -s rates
	run -1 pings 7 5
	run -1 pings 8 9
	eventually rates_add_up_to '[14,9]'
	kill $!

	nsenter --net=/run/netns/peer ping -qn -i 0.1 -w 30 -I 198.51.100.7 198.51.100.1 3>&- &
	slow=$!
	nsenter --net=/run/netns/peer ping -qn -i 0.002 -w 30 -I 198.51.100.8 198.51.100.1 3>&- &
	run -0 bloomwall status --watch=700ms --count 1
	kill $slow $!
	[[ $output == *$'Busiest lists:\n  b '*$'\n  '"$odd "* ]]
}
