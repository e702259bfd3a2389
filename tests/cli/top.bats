#!/usr/bin/env bats
# top, and how monitor samples.
# shellcheck disable=SC2154 # network.bash sets started

load network

# keep_pinging SOURCE INTERVAL, for at most a minute.
keep_pinging() {
	local target=192.0.2.1
	[[ $1 == *:* ]] && target=2001:db8:f::1
	start nsenter --net=/run/netns/peer ping -nq -w 60 -i "$2" -I "$1" "$target" >/dev/null
}

@test "top ranks passed and dropped sources, and only its sources are entries to add -" {
	bloomwall attach eth0 six
	keep_pinging 203.0.113.7 0.002
	keep_pinging 2001:db8::6 0.01
	is_dropped 203.0.113.6
	bloomwall top --for 500ms --count 1 --json | jq -e '[.passed, .dropped | .sources[], .prefixes[] |
		.entry] == ["203.0.113.7", "203.0.113.0/24", "2001:db8::6", "2001:db8::/64"]'
	[[ $(bloomwall top --for 100ms --min-rate 100M | grep -vc '^#') == 0 ]]
	[[ $(bloomwall top --for 300ms --passed --count 1 --prefixes --prefix4 28 | grep -v '^#') == "203.0.113.0/28 "* ]]
	bloomwall top --for 300ms --passed --count 1 | bloomwall add -
	[[ $(bloomwall bans | cut -f 1) == 203.0.113.7 ]]
}

@test "monitor --counted shows whom a list on trial would hit, and --passed the others too" {
	bloomwall attach --count-only eth0 seven
	keep_pinging 203.0.113.6 0.01
	keep_pinging 203.0.113.7 0.01
	bloomwall monitor --counted --count 5 --for 20s --json | jq -se 'length == 5 and
		all(.source == "203.0.113.7" and .reason == "counted" and .list == "seven" and (.dropped | not))'
	bloomwall monitor --passed --rate 100000 --count 40 --for 20s >seen
	grep -q '203.0.113.6 .*clear$' seen
	grep -q '203.0.113.7 .*counted in seven$' seen
	[[ -z $(bloomwall monitor --for 100ms) ]]
}

keep_sending() {
	start nsenter --net=/run/netns/peer "$BATS_TEST_DIRNAME/send-rounds" "${rest:-0.005}" "$@"
}

# rows_are "ROW,ROW..." OPTION...: the passed rows of top's first table.
rows_are() {
	[[ $(bloomwall top --for 300ms --passed --json "${@:2}" |
		jq -r '.passed | (.sources // .destinations // .ports) | map(.entry) | join(",")') == "$1" ]]
}

@test "top shows that a reflection flood comes from one port, and narrows down by its filters" {
	bloomwall attach eth0 - <<<198.51.100.1
	ip link add br0 type bridge
	ip link add spare type veth
	ip link set spare master br0
	keep_sending "8 large 203.0.113.7 123 192.0.2.1 4000" "3 udp 2001:db8::6 5000 2001:db8:f::1 53" \
		"1 syn 203.0.113.6 0 192.0.2.1 22"
	eventually rows_are "udp fragments,udp/123,udp/5000" --by source-port --traffic udp
	eventually rows_are "udp/4000,udp/53,tcp/22" --by port --ports udp/1-4000 --ports tcp/22
	eventually rows_are 192.0.2.1,2001:db8:f::1 --by destination --traffic udp
	eventually rows_are 203.0.113.6 --traffic syn
	eventually rows_are 203.0.113.7 --traffic fragments --interface eth0
	eventually rows_are 2001:db8::6 --source-ports udp/5000
	rows_are "" --interface br0
	[[ $(bloomwall top --for 200ms --by destination | grep -vc '^#') == 0 ]]
	fails "write source, destination" bloomwall top --by sauce
	fails eth9 bloomwall top --interface eth9
}

@test "top says how many rows it left out, and their traffic" {
	bloomwall attach eth0 - <<<198.51.100.1
	keep_sending "9 udp 203.0.113.7 1 192.0.2.1 1" "2 udp 203.0.113.6 1 192.0.2.1 1" \
		"1 udp 2001:db8::6 1 2001:db8:f::1 1"
	eventually rows_are 203.0.113.7,203.0.113.6,2001:db8::6 --traffic udp
	bloomwall top --for 1s --passed --traffic udp --count 1 --json | jq -e '.passed |
		.other_sources.count == 2 and (.packets_per_second - .sources[0].packets_per_second -
		.other_sources.packets_per_second | fabs) < 0.1'
	bloomwall top --for 1s --passed --traffic udp --count 1 | grep -E '^# other sources: 2 +[1-9]'
	[[ $(bloomwall top --for 300ms --passed --traffic udp) != *other* ]]
}

@test "a pulsed flood gets its share of monitor's lines, while top runs beside it" {
	bloomwall attach eth0 six seven
	rest=0.001 keep_sending "1 udp 203.0.113.6 1 192.0.2.1 1"
	rest=0.4 keep_sending "8000 udp 203.0.113.7 1 192.0.2.1 1"
	eventually status_is '.dropped.packets > 8000' true
	start bloomwall top --for 3s --dropped --json >ranked
	bloomwall monitor --for 3s --rate 200 --json >seen
	wait "${started[-1]}"
	jq -se --slurpfile top ranked '(map(select(.source == "203.0.113.7")) | length) / length -
		($top[0].dropped | .sources[0].packets_per_second / .packets_per_second) | fabs < 0.1' seen
	jq -e '.dropped.sources | map(.entry) == ["203.0.113.7", "203.0.113.6"]' ranked
}
