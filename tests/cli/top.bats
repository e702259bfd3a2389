#!/usr/bin/env bats
# top, and monitor on packets that are not dropped.

load network

# keep_pinging SOURCE INTERVAL, for at most a minute.
keep_pinging() {
	local target=192.0.2.1
	[[ $1 == *:* ]] && target=2001:db8:f::1
	start nsenter --net=/run/netns/peer ping -nq -w 60 -i "$2" -I "$1" "$target" >/dev/null
}

@test "top ranks passed and dropped sources, and add - bans the sources that it prints" {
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
