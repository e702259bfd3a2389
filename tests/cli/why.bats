#!/usr/bin/env bats
# why on prefixes, ports and wildcards, and keys as logs write them.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets output and stderr

load network

@test "test and why take addresses as logs write them" {
	bloomwall load seven
	verdicts "blocked blocked blocked blocked clear clear" 203.0.113.7:80 '[2001:db8::7]' \
		'[2001:db8::7]:65535' '[::ffff:203.0.113.7]:1' 203.0.113.6:80 2001:db8::7:80
	run -0 bloomwall why '[2001:db8::7]:443'
	for key in 203.0.113.7: 203.0.113.7:65536 203.0.113.7:http '[2001:db8::7' '[2001:db8::7]80' '[]'; do
		run -2 bloomwall test "$key"
	done
}

@test "why shows what bears on any part of a prefix" {
	printf '%s\n' 198.51.100.7 198.51.100.128/25 198.51.101.0 2001:db8:1::/48 >list
	bloomwall load list
	bloomwall add 198.51.100.9 198.51.99.255
	run -0 --separate-stderr bloomwall why --json 198.51.100.0/24
	jq -e '[.lists[].line, .bans[].entry, .partly] == [1, 2, "198.51.100.9", true]' <<<"$output"
	run -0 --separate-stderr bloomwall why --json 2001:db8:1:2::/64
	jq -e '.lists[0].line == 4 and (.partly | not)' <<<"$output"
	run -0 bloomwall why 198.51.100.8-198.51.100.9
	[[ $output == *"only in part: 198.51.100.8,"* ]]
	run -1 bloomwall why 198.51.100.16/28
	run -0 bloomwall why 0.0.0.0/0
}

@test "a prefix is blocked only where no allowance or port rule lets it pass" {
	printf '%s\n' 198.51.100.0/24 'tcp 198.51.101.0/24 -> *:22' >list
	bloomwall load list
	bloomwall allow 198.51.100.0-198.51.100.126
	run -1 bloomwall why 198.51.100.0/26
	run -0 bloomwall why 198.51.100.0/25
	run -1 bloomwall why 198.51.101.0/25
	[[ $output == *"applies only to those flows"* ]]
}

@test "without the lines, why tries each address of a prefix or says that it cannot" {
	bloomwall build seven -o filter
	run -0 bloomwall why --filter filter 203.0.0.0/16
	run -1 bloomwall why --filter filter 203.0.113.8/29
	fails "/104 or less" bloomwall why --filter filter 2001:db8::/64
}

@test "why says when no interface is attached" {
	bloomwall load seven
	run -0 --separate-stderr bloomwall why --json 203.0.113.7
	[[ $stderr == *"no interface is attached"* && $(jq .attached <<<"$output") == false ]]
	bloomwall attach eth0
	run -0 --separate-stderr bloomwall why --json 203.0.113.7
	[[ -z $stderr && $(jq .attached <<<"$output") == true ]]
}

# says STATUS VERDICT ARGUMENT...
says() {
	run "-$1" --separate-stderr bloomwall why "${@:3}"
	[[ $(head -n 1 <<<"$output" | cut -f 2) == "$2" ]]
}

@test "the first line says on which ports an address is blocked" {
	bloomwall load --ports tcp/22,25,8000-8080,udp/53 seven
	local ports=tcp/22,25,8000-8080,udp/53
	says 1 "clear, but blocked on $ports" 203.0.113.7
	says 1 "clear, but blocked on $ports" 203.0.113.7:80
	says 0 "blocked on $ports" 203.0.113.7:22
	says 0 "blocked on $ports" '[2001:db8::7]:53'
	says 1 clear 203.0.113.6:22
	says 1 "clear, but blocked in part on $ports" 203.0.113.6/31
	bloomwall allow --ports tcp/22,8001-8080 203.0.113.7
	bloomwall add 'tcp 203.0.113.7 -> 192.0.2.1:443' 'tcp 203.0.113.7 -> *:26'
	says 1 "clear, but blocked on tcp/25-26,8000,udp/53, and in part on tcp/443" 203.0.113.7:22
	run -0 --separate-stderr bloomwall why --json 203.0.113.7:25
	jq -e '[.verdict, .list, .blocked_ports, .partly_blocked_ports] ==
		["blocked", "seven", "tcp/25-26,8000,udp/53", "tcp/443"]' <<<"$output"
	bloomwall build --ports tcp/22,udp/53 seven -o filter
	says 0 "blocked on tcp/22,udp/53" --filter filter 203.0.113.7:22
}

@test "why takes flows with wildcards" {
	printf '%s\n' 'tcp 203.0.113.0/24 -> *:22' 'udp *:11211 -> *' 2001:db8::7 >list
	bloomwall load list
	says 0 blocked 'tcp 203.0.113.200 -> *:22'
	[[ ${#lines[@]} == 3 && ${lines[1]} == *"at list:1" ]]
	says 1 clear 'tcp 203.0.113.200 -> *:23'
	says 0 "blocked on tcp/22" 'tcp 203.0.113.200 -> *'
	[[ ${lines[1]} == "  only in part: tcp 203.0.113.200 -> *:0-21, for one, is clear" ]]
	run -0 --separate-stderr bloomwall why --json 'udp * -> *:53'
	jq -e '[.partly, .lists[].line] == [true, 2, 3]' <<<"$output"
	says 0 "blocked on udp/540-545,547-550" 'udp [2001:db8::7] -> *:540-550'
	fails "a flow is written as" bloomwall why 'tcp 203.0.113.7 *:22'
	bloomwall load --match destination seven
	says 0 blocked 'tcp 192.168.1.0/24 -> 203.0.113.6/31:443'
	says 1 clear 'tcp 192.168.1.2 -> *:443'
	[[ $output == *"destinations were not asked"* ]]
}

@test "why names the exception or the exemption that frees an address" {
	printf '%s\n' 203.0.113.0/24 '!203.0.113.7' >list
	bloomwall load --exempt 192.168.7.3 list
	says 1 clear 203.0.113.7
	[[ ${#lines[@]} == 2 && ${lines[1]} == "  list list: 203.0.113.7 is an exception at list:2" ]]
	[[ $(bloomwall why --json 203.0.113.0/24 | jq -c '[.exceptions[].line]') == '[2]' ]]
	says 1 clear 'tcp 203.0.113.8 -> 192.168.7.3'
	[[ $output == *"does not apply to an exempt address"* ]]
	says 0 blocked 'tcp 203.0.113.8 -> *:22'
}

@test "the verdict on a random range of flows is that of the tuples in it" {
	python3 "$BATS_TEST_DIRNAME/random-ranges" "${BLOOMWALL_TEST_SEED:-1}"
}
