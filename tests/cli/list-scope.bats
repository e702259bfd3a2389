#!/usr/bin/env bats
# `match`, `interfaces`, `exempt` and `invert`, as the commands take them and show them.
# shellcheck disable=SC2154 # bats sets output and stderr

load network
load feeds

TO_SEVEN='tcp 192.168.1.2:40000 -> 203.0.113.7:443'

configure() {
	export BLOOMWALL_CONFIG=$PWD/bloomwall.conf BLOOMWALL_STATE_DIR=$PWD/state
	printf '%s\n' "$@" >bloomwall.conf
}

# explains PATTERN ARGUMENT...
explains() {
	run --separate-stderr bloomwall why "${@:2}"
	# shellcheck disable=SC2053
	[[ $output == $1 ]]
}

@test "bad values and settings that contradict each other are refused" {
	fails "write source, destination or both" bloomwall load --match dst seven
	fails "at most 127 bytes" bloomwall load --interfaces "$(printf %0128d 0)" seven
	fails "at most 127 bytes" bloomwall load --interfaces "$(echo vlan{100..120})" seven
	fails "name an interface" bloomwall load --interfaces , seven
	fails "write addresses, prefixes or ranges" bloomwall load --exempt printer.lan seven
	fails "host bits" bloomwall load --exempt 192.168.7.3/24 seven
	fails "at most 64" bloomwall load --exempt "$(echo 10.0.0.{0..64})" seven
	fails "only destinations" bloomwall load --match destination --inbound seven
	fails "only addresses" bloomwall load --invert - <<<'tcp 203.0.113.7 -> *:22'
	configure "[list a]" "file = $PWD/seven" "text = yes" "invert = yes"
	fails "bloomwall.conf:1: a: text keys" bloomwall load
	configure "$(printf "[list a%s]\nfile = /dev/null\ninterfaces = eth%s\n" {1..30}{,})"
	fails "over 29 different" bloomwall check --config bloomwall.conf
}

@test "each setting is a change, and status shows it" {
	configure "interfaces = eth0" "[list a]" "file = $PWD/seven"
	bloomwall service start
	for key in "match = both" "interfaces = eth0, ppp*" "invert = yes" "exempt = 10.0.0.1, fd00::/64"; do
		echo "$key" >>bloomwall.conf
		run -1 bloomwall status --check
		run -0 bloomwall load --dry-run
		[[ $output == *"its settings would change"* ]]
		[[ $(bloomwall load --json | jq .changed) == true ]]
		bloomwall status --check
	done
	[[ $(bloomwall load --json | jq .changed) == false ]]
	status_is '.lists[0] | [.match, .invert, .interfaces, .exempt]' '["both",true,["eth0","ppp*"],["10.0.0.1","fd00::/64"]]'
	[[ $(bloomwall status) == *"drop, by source and destination, inverted, on eth0 ppp*, exempting 10.0.0.1 fd00::/64"* ]]
}

@test "test and why judge a tuple's destination, and why an address as one" {
	bloomwall load --match destination c2=seven
	verdicts "clear blocked clear" 203.0.113.7 "$TO_SEVEN" 'tcp 203.0.113.7:443 -> 192.168.1.2:40000'
	explains "*blocked*list c2: 203.0.113.7 at seven:1, by destination" "$TO_SEVEN"
	explains "*clear*as a destination: blocked by list c2*only to packets that go to it*" 2001:db8::7
	[[ $(bloomwall why --json 203.0.113.7 | jq -c '[.as_destination, .lists[0].applies]') == '["blocked",false]' ]]
	bloomwall allow 203.0.113.7
	explains "*clear*list c2*live allowance: 203.0.113.7, permanent*[Z]" "$TO_SEVEN"
	bloomwall load --match both c2=- <<<'tcp * -> 203.0.113.6:25'
	explains "*list c2: tcp \* -> 203.0.113.6:25*only to those flows that go to it" 203.0.113.6
}

@test "a listed gateway is spared as a destination" {
	ip route add default via 203.0.113.7 dev eth0 onlink
	run -0 bloomwall load --match destination seven
	[[ $output == *"spared 203.0.113.7"* ]]
	explains "*clear*spared: 203.0.113.7 is*" "$TO_SEVEN"
}

@test "several inverted files are one list, which why and export explain" {
	mkdir countries
	cp six seven countries
	for lists in "six seven" geo=countries; do
		# shellcheck disable=SC2086
		bloomwall load --invert $lists
		verdicts "clear clear blocked blocked clear" 203.0.113.{6,7,8} 2001:db8::8 10.0.0.1
	done
	explains "*blocked*list geo: * lacks 203.0.113.8, inverted" 203.0.113.8
	explains "*clear*list geo: 203.0.113.6 at *lets it by*" 203.0.113.6
	explains "*clear*leaves the local block 10.0.0.0/8 alone*" 10.0.0.1
	explains "*blocked*only in part*lacks some or all of*" 203.0.113.4/30
	[[ $(bloomwall export | grep -F 203.0.113. | head -3 | xargs) == 203.0.113.0/30\ 203.0.113.4/31\ 203.0.113.8/29 ]]
	[[ $(bloomwall export geo | xargs) == "203.0.113.6/31 2001:db8::6/127" ]]
	configure "[list geo]" "file = $PWD/countries" "invert = yes" "bogons = yes"
	bloomwall load
	verdicts "clear clear blocked" 203.0.113.{6,7} 10.0.0.1
}

@test "load says that an inverted list shuts out a family, and refuses an empty one" {
	run -0 bloomwall load --invert - <<<203.0.113.7
	[[ $output == *"shuts out all of IPv6"* && $output != *"from its ports"* ]]
	run -0 bloomwall load --invert --ports tcp/22 - <<<203.0.113.7
	[[ $output == *"shuts out all of IPv6 from its ports"* ]]
	configure "[list geo]" "file = /dev/null" "invert = yes"
	fails "would block everything" bloomwall load
}

@test "test and why take an interface, and without one every list applies" {
	ip link add br0 type bridge
	ip link add port0 master br0 type veth
	bloomwall build -o filter --interfaces 'br0 ppp*' seven
	bloomwall load filter
	verdicts blocked 203.0.113.7
	verdicts clear --interface eth0 203.0.113.7
	verdicts blocked --interface port0 203.0.113.7
	verdicts blocked --filter filter -i ppp3 203.0.113.7
	bloomwall load --interfaces 'br0 ppp*' seven
	explains '*clear*on br0 ppp\*; does not apply on eth0*' -i eth0 203.0.113.7
	explains '*blocked*on br0 ppp\**' -i br0 203.0.113.7
}

@test "an interface gets its lists when it is attached, and the timer follows a new name" {
	bloomwall load --interfaces 'wan*' seven
	ip link add late0 type veth
	bloomwall attach late0
	bloomwall attach eth0
	bloomwall status --check
	gets_through 203.0.113.7
	ip link set eth0 name wan0
	run -1 bloomwall status --check
	[[ $output == *"interface wan0: it gets other lists"* ]]
	bloomwall service reconcile
	bloomwall status --check
	is_dropped 203.0.113.7
}

@test "a list for an interface that is not attached fails the check" {
	bloomwall attach eth0 --interfaces 'eth0 ppp* wna0' seven
	run -1 bloomwall status --check
	[[ $output == "list seven: it is for the interface wna0, and none of that name is attached" ]]
}

@test "a feed that lists its own server as a destination can be corrected" {
	serve_feeds :: nsenter --net=/run/netns/peer
	started+=("$(<"$www/../pid")")
	configure "[list a]" "url = http://203.0.113.7:$plain/a" "timeout = 20s" "match = destination"
	cp seven "$www/a"
	bloomwall update
	bloomwall attach eth0
	run ! socat -u /dev/null "TCP:203.0.113.7:$plain,connect-timeout=0.2"
	cp six "$www/a"
	bloomwall update
	verdicts clear "$TO_SEVEN"
}

@test "an allowlist list frees a destination, and status counts the table of requests" {
	configure "[list a]" "file = $PWD/seven" "match = both" "[list cdn]" "file = $PWD/seven" "allowlist = yes"
	bloomwall load
	verdicts "clear clear" 203.0.113.7 "$TO_SEVEN"
	before=$(status_of .memory_bytes)
	bloomwall load --inbound six
	(($(status_of .memory_bytes) > before + 1000000))
}

@test "an open TCP connection to an inbound list's host survives an attach and a reload" {
	start nsenter --net=/run/netns/peer socat TCP-LISTEN:7,bind=203.0.113.7 PIPE
	eventually eval '{ exec 8<>/dev/tcp/203.0.113.7/7; } 2>/dev/null'
	for change in "attach eth0 --inbound seven" "load --inbound seven six"; do
		# shellcheck disable=SC2086
		bloomwall $change
		is_dropped 203.0.113.7
		echo "$change" >&8
		read -r -t 20 -u 8 echoed
		[[ $echoed == "$change" ]]
	done
}
