#!/usr/bin/env bats
# why on prefixes, and keys as logs write them.
# shellcheck disable=SC2154 # bats sets output and stderr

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
	run -2 bloomwall why 'tcp 198.51.100.0/24 -> *:22'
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
