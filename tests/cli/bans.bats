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

@test "a full table is an error, evicts nothing, and still takes an allowance" {
	awk 'BEGIN { for (i = 0; i < 4e6; i++) printf "45.%d.%d.%d\n", i / 65536, i / 256 % 256, i % 256 }' |
		bloomwall add -
	fails "is full" bloomwall add 203.0.113.7
	bloomwall allow 45.0.0.2
	verdicts clear 45.0.0.2
	status_is .bans 4000000
	bloomwall del 45.0.0.1
	bloomwall add 203.0.113.7
	verdicts "blocked clear blocked" 45.0.0.0 45.0.0.1 203.0.113.7
}

@test "a port rule too many for one source is refused, and all the rest is added" {
	seq -f 'tcp 198.51.100.0/24 -> *:%g' 2 2 130 >rules
	printf '%s\n' 'tcp 192.0.2.128/25 -> *:22' 203.0.113.7 >>rules
	fails "*:130 is not added: over 64" bloomwall add - <rules
	verdicts "blocked clear blocked blocked" 'tcp 198.51.100.1:1 -> 192.0.2.1:'{128,130} \
		'tcp 192.0.2.129:1 -> 192.0.2.1:22' 203.0.113.7
	status_is .bans 66
}

@test "--replace lets the new time be shorter, and keeps when the ban was made" {
	echo '203.0.113.0/24 since=2020-02-29T08:15:00Z' | bloomwall add -
	bloomwall add --replace --for 1m 203.0.113.0/24 203.0.113.7
	bloomwall bans --json | jq -e '.bans | .[0].seconds_left <= 60 and
		.[0].since == "2020-02-29T08:15:00Z" and (now - (.[1].since | fromdate) | fabs) < 60'
	[[ $(bloomwall why 203.0.113.1) == *"since 2020-02-29T08:15:00Z"* ]]
	fails since= bloomwall add - <<<'203.0.113.8 since=yesterday'
}

@test "bans --owner and del --owner --all take one owner's alone" {
	bloomwall del --owner a --all
	bloomwall add --owner a 203.0.113.7 198.51.100.0/24
	bloomwall add --owner ab 203.0.113.7
	[[ $(bloomwall bans --owner a | cut -f 1 | xargs) == "203.0.113.7 198.51.100.0/24" ]]
	fails --owner bloomwall del --all
	fails --owner bloomwall del --owner '' --all
	fails ENTRY bloomwall del --owner a --all 203.0.113.7
	run -0 bloomwall del --owner a --all
	[[ $output == "removed 2" ]]
	verdicts "blocked clear" 203.0.113.7 198.51.100.1
}

@test "--prefix6 bans an IPv6 host's prefix for as long as any host in it is banned" {
	bloomwall attach eth0
	bloomwall add --owner a --prefix6 64 2001:db8::7 2001:db8::8 203.0.113.7
	is_dropped 2001:db8::6
	verdicts "clear clear" 2001:db8:0:1:: 203.0.113.6
	bloomwall bans | bloomwall add --json - | jq -e '.changed == false'
	bloomwall del --owner a --prefix6 64 2001:db8::7
	is_dropped 2001:db8::6
	run -0 bloomwall del --owner a --prefix6 64 2001:db8::8
	[[ $output == "removed 1" ]]
	gets_through 2001:db8::6
}

@test "--prefix6 bans only the host if its prefix holds this host too" {
	run -0 bloomwall add --prefix6 64 2001:db8:f::7
	[[ $output == *"only 2001:db8:f::7 is banned"* ]]
	verdicts "blocked clear" 2001:db8:f::7 2001:db8:f::8
	bloomwall del --prefix6 64 2001:db8:f::7
	verdicts clear 2001:db8:f::7
}

@test "--ports limits a ban to those ports" {
	bloomwall add --ports tcp/22,8000-8080,udp/53 203.0.113.7
	verdicts "blocked blocked blocked clear clear" 'tcp 203.0.113.7:9 -> 192.0.2.1:'{22,8001} \
		'udp 203.0.113.7:9 -> 192.0.2.1:'{53,22} 203.0.113.7
	fails "none of the ports" bloomwall add --ports tcp/22 'udp 203.0.113.6 -> *'
	bloomwall del --ports tcp/22,8000-8080,udp/53 203.0.113.7
	[[ -z $(bloomwall bans) ]]
}

@test "--json says whether anything changed, and -q prints nothing" {
	bloomwall attach eth0
	bloomwall add --json 203.0.113.7 | jq -e '.changed and .added == 1 and .error == null'
	bloomwall add --json 203.0.113.7 | jq -e '.changed == false and .unchanged == 1'
	bloomwall add --json --note new 203.0.113.7 | jq -e '.changed and .updated == 1'
	run -0 bloomwall allow -q 203.0.113.7
	[[ -z $output ]]
	bloomwall del --json 203.0.113.7 | jq -e '.changed and .removed == 2 and .removed_allowances == 1'
	bloomwall del --json 203.0.113.7 | jq -e '.changed == false'
	run -2 --separate-stderr bloomwall add --json nonsense
	jq -e '.changed == false and (.error | test("nonsense"))' <<<"$output"
}

@test "del says that it removed an allowance, and add that no interface is attached" {
	run -0 --separate-stderr bloomwall add 203.0.113.7
	[[ $stderr == *"no interface is attached"* ]]
	bloomwall allow 203.0.113.7
	run -0 bloomwall del 203.0.113.7
	[[ $output == "removed 2, including 1 allowance" ]]
}

@test "add - takes what ipset saves, with its timeouts and comments" {
	ipset restore <<-END
		create scans hash:net timeout 3600 comment counters
		add scans 198.51.100.0/24 comment "ssh timeout 5"
		add scans 203.0.113.7 timeout 0
		create six hash:ip family inet6 netmask 64
		add six 2001:db8:1::7
	END
	ipset save >dump
	ipset destroy
	bloomwall add - <dump
	run -0 jq -c '.bans | sort_by(.entry)[] | [.entry, .owner, .note, (.seconds_left // 0) > 3000]' \
		<(bloomwall bans --json)
	[[ ${lines[*]} == '["198.51.100.0/24","scans","ssh timeout 5",true] ["2001:db8:1::/64","six",null,false] ["203.0.113.7","scans",null,false]' ]]
	bloomwall add - <<<'del scans 203.0.113.7'
	verdicts "clear blocked" 203.0.113.7 198.51.100.1
}

@test "add - refuses a dump that may hold a whitelist, and what no ban can express" {
	printf '%s\n' 'add good 203.0.113.6' 'add bad 203.0.113.7' >dump
	fails "choose with --set" bloomwall add - <dump
	fails "lacks a set" bloomwall add --set bda - <dump
	bloomwall add --set bad - <dump
	fails "no exceptions" bloomwall add - <<<'add bad 203.0.113.6 nomatch'
	fails "plain addresses" bloomwall add - <<<$'create p hash:ip,port\nadd p 203.0.113.6,tcp:80'
	verdicts "clear blocked" 203.0.113.6 203.0.113.7
}
