#!/usr/bin/env bats
# add, allow, del and bans.

load network

@test "a ban drops at once, outlasts a reload, and ends with del" {
	bloomwall attach eth0
	bloomwall add 203.0.113.7 2001:db8::/125
	is_dropped 203.0.113.7
	echo 198.51.100.1 | bloomwall load -
	is_dropped 2001:db8::6
	gets_through 203.0.113.6
	bloomwall del 203.0.113.7 2001:db8::/125
	gets_through 203.0.113.7
	gets_through 2001:db8::6
}

@test "a ban expires with nothing running" {
	bloomwall attach eth0 six
	bloomwall add --for 1s 203.0.113.7
	eventually ping_from 203.0.113.7 0.2
	[[ -z $(bloomwall bans) ]]
}

@test "adding again never shortens a ban, and extends it if later" {
	bloomwall add --for 1h 203.0.113.7
	bloomwall add --for 1m 203.0.113.7
	bloomwall bans --json | jq -e '.bans | length == 1 and .[0].seconds_left > 3000'
	bloomwall add --for 1d 203.0.113.7
	bloomwall bans --json | jq -e '.bans | length == 1 and .[0].seconds_left > 80000'
}

@test "del leaves overlapping bans and lists in force, and says so" {
	bloomwall load seven
	bloomwall add 203.0.113.7 198.51.100.1 198.51.100.0/24
	run -0 bloomwall del 203.0.113.7 198.51.100.1
	[[ $output == *"203.0.113.7 is still blocked by a list"* ]]
	[[ $output == *"198.51.100.1 is still blocked by another ban"* ]]
	verdicts "blocked blocked" 203.0.113.7 198.51.100.1
}

@test "a key stays banned while any owner holds it" {
	for entry in 203.0.113.7 203.0.113.0/24; do
		bloomwall add --owner fail2ban $entry
		bloomwall add --owner crowdsec $entry
		bloomwall add $entry
		bloomwall del --owner fail2ban $entry
		[[ $(bloomwall bans --json | jq -c '[.bans[].owner] | sort') == '[null,"crowdsec"]' ]]
		verdicts blocked 203.0.113.7
		bloomwall load six
		bloomwall del $entry
		verdicts clear 203.0.113.7
	done
}

@test "allow frees a listed or banned address at once, and outlasts a reload" {
	bloomwall attach eth0 seven
	bloomwall add 203.0.113.0/24
	bloomwall allow 203.0.113.7
	gets_through 203.0.113.7
	bloomwall load seven six
	gets_through 203.0.113.7
	is_dropped 203.0.113.6
}

@test "add - applies the good lines, reports the others, and exits 2" {
	printf '%s\n' 203.0.113.6 nonsense 203.0.113.7 '203.0.113.8 for=never' >lines
	fails stdin:2 bloomwall add - <lines
	# shellcheck disable=SC2154 # bats sets it
	[[ $stderr == *stdin:4* ]]
	verdicts "blocked blocked clear" 203.0.113.6 203.0.113.7 203.0.113.8
}

@test "the output of bans can be fed back" {
	bloomwall add --for 1h --owner fail2ban --note $'a "scan"\tof owner=x; #1\n' 203.0.113.7
	bloomwall add 192.0.2.10-192.0.2.20 'tcp [2001:db8::7]:1 -> [2001:db8::1]:2' 'udp 198.18.0.0/15:53 -> *'
	bloomwall allow --note 'wrongly listed' 198.51.100.0/24
	shape='.bans | map(.seconds_left |= (. != null)) | sort'
	before=$(bloomwall bans --json | jq -c "$shape")
	bloomwall bans >saved
	bloomwall del - <saved
	[[ -z $(bloomwall bans) ]]
	bloomwall add - <saved
	[[ $(bloomwall bans --json | jq -c "$shape") == "$before" && $(wc -l <saved) == 5 ]]
}

@test "bans lists beside another reader, without waiting for the lock" {
	bloomwall add 203.0.113.7
	run -0 flock --shared /sys/fs/bpf/xdp/globals timeout 20 bloomwall bans
	[[ $output == 203.0.113.7* ]]
}

@test "a million bans fit, and take memory only while they are there" {
	bloomwall add 203.0.113.7
	(($(status_of .memory_bytes) < 4000000))
	awk 'BEGIN { for (i = 0; i < 1e6; i++) printf "45.%d.%d.%d\n", i / 65536, i / 256 % 256, i % 256 }' >many
	bloomwall add - <many
	status_is .bans 1000001
	[[ $(bloomwall test - <many | grep -c blocked) == 1000000 ]]
	bloomwall del - <many
	(($(status_of .memory_bytes) < 4000000))
	verdicts "blocked clear" 203.0.113.7 45.0.0.0
}

@test "a full table is an error, and evicts nothing" {
	awk 'BEGIN { for (i = 0; i < 4e6; i++) printf "45.%d.%d.%d\n", i / 65536, i / 256 % 256, i % 256 }' |
		bloomwall add -
	fails "is full" bloomwall add 203.0.113.7
	status_is .bans 4000000
	bloomwall del 45.0.0.1
	bloomwall add 203.0.113.7
	verdicts "blocked clear blocked" 45.0.0.0 45.0.0.1 203.0.113.7
}

@test "more port rules on one source than a lookup follows are refused, and the rest is added" {
	seq -f 'tcp 198.51.100.0/24 -> *:%g' 2 2 128 | bloomwall add -
	fails "over 64" bloomwall add 'tcp 198.51.100.0/25 -> *:999' 203.0.113.7
	verdicts "blocked clear blocked" 'tcp 198.51.100.1:1 -> 192.0.2.1:128' \
		'tcp 198.51.100.1:1 -> 192.0.2.1:999' 203.0.113.7
	status_is .bans 65
}
