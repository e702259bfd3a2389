#!/usr/bin/env bats
# attach, detach, unload and status, and the same object under stock iproute2.

load network

attach_stranger() {
	clang -target bpf -O2 -g -x c -c - -o stranger.o <<<'
		__attribute__((section("xdp"))) int stranger(void *context) { return 2; }'
	ip link set dev eth0 "$1" obj stranger.o sec xdp
}

stock_attach() {
	ip link set dev "$1" xdp obj "$BUILD/bloomwall.bpf.o" sec "$2"
}

@test "attach drops the listed sources of both families, and no others" {
	gets_through 203.0.113.7
	run -0 bloomwall attach eth0 seven
	[[ $output == *"attached to eth0 in native mode"* ]]
	is_dropped 203.0.113.7
	is_dropped 2001:db8::7
	gets_through 203.0.113.6
	gets_through 2001:db8::6
	status_is '.lists | map([.name, .entries, .packets, .bytes])' '[["seven",2,2,216]]'
	status_is .interfaces '[{"name":"eth0","mode":"native","problem":null}]'
	run -0 bloomwall
	[[ $output == *eth0*native*seven* ]]
}

@test "a load replaces the whole set on an attached interface, and names what it removed" {
	bloomwall attach eth0 seven
	run -0 bloomwall load six
	[[ $output == *"removed list seven"* ]]
	gets_through 203.0.113.7
	is_dropped 203.0.113.6
}

@test "a failed load changes nothing, and a bad line is named" {
	bloomwall attach eth0 seven
	fails missing bloomwall load six missing
	fails 'no interface "eth9"' bloomwall attach eth9 six
	printf '%s\n' 203.0.113.6 203.0.113.300 >bad
	fails bad:2 bloomwall load bad
	status_is '[.generation, .lists[].name]' '[1,"seven"]'
	is_dropped 203.0.113.7
}

@test "detach stops filtering and keeps the lists, and unload leaves nothing behind" {
	bloomwall attach eth0 seven
	bloomwall add 203.0.113.6
	bloomwall detach eth0
	gets_through 203.0.113.7
	verdicts "blocked blocked" 203.0.113.7 203.0.113.6
	bloomwall attach eth0
	is_dropped 203.0.113.7
	bloomwall unload
	[[ $(program_on eth0) == null ]]
	[[ -z $(find /sys/fs/bpf/xdp "$BLOOMWALL_STATE_DIR" -type f) ]]
	fails "nothing is loaded" bloomwall test 203.0.113.7
}

@test "interfaces share one filter, and attach takes no list away from another" {
	ip link add eth1 type veth peer name eth2
	bloomwall attach eth1 seven
	fails "take the list seven away from eth1" bloomwall attach eth0 six
	[[ $(program_on eth0) == null ]]
	bloomwall attach eth0 six seven
	status_is '[.interfaces[].name] | sort' '["eth0","eth1"]'
	bloomwall unload
	[[ $(program_on eth0)$(program_on eth1) == nullnull ]]
}

@test "a driver without native XDP gets tc mode and its reason, unless --mode insists" {
	fails "native mode" bloomwall attach --mode native lo seven
	run -0 bloomwall attach lo seven
	[[ $output == *"no native XDP ("?*")"*"tc mode"* ]]
	bloomwall attach --mode generic eth0
	status_is '[.interfaces[].mode]' '["tc","generic"]'
	is_dropped 203.0.113.7
	fails "detach it first" bloomwall attach --mode native eth0
}

@test "jumbo frames are filtered in native mode" {
	ip link set eth0 mtu 9000
	peer ip link set eth0 mtu 9000
	bloomwall attach --mode native eth0 seven
	is_dropped 203.0.113.7 -s 8900
	gets_through 203.0.113.6 -s 8900
	status_is '.lists[0] | [.packets, .bytes]' '[1,8942]'
}

@test "another XDP program is named, and never replaced or removed" {
	for mode in xdpdrv xdpgeneric; do
		attach_stranger $mode
		id=$(program_on eth0)
		bloomwall load seven
		fails stranger bloomwall attach eth0
		fails stranger bloomwall attach --mode generic eth0
		fails stranger bloomwall detach eth0
		bloomwall unload
		[[ $(program_on eth0) == "$id" ]]
		ip link set dev eth0 $mode off
	done
}

@test "without bpffs or privileges, the error says what to do" {
	BLOOMWALL_PIN_DIR=/run/pins fails "mount -t bpf" bloomwall load seven
	bloomwall load seven
	for command in "load six" "attach eth0" "add 203.0.113.6" "test 203.0.113.7" status; do
		# shellcheck disable=SC2086 # several words
		fails root setpriv --bounding-set=-all --inh-caps=-all bloomwall $command
		# shellcheck disable=SC2154 # bats sets it
		((${#stderr_lines[@]} == 1))
	done
	verdicts "blocked clear" 203.0.113.7 203.0.113.6
}

@test "BLOOMWALL_PIN_DIR is an instance of its own" {
	other=(env BLOOMWALL_PIN_DIR=/sys/fs/bpf/other bloomwall)
	bloomwall load six
	"${other[@]}" attach eth0 seven
	run -1 "${other[@]}" test 203.0.113.6
	run ! ping_from 203.0.113.7 0.2
	gets_through 203.0.113.6
	status_is '[.interfaces, .healthy]' '[[],true]'
	bloomwall attach lo
	run -0 "${other[@]}" status
	[[ $output != *"NOT FILTERING"* ]]
	"${other[@]}" status --check
	fails "other maps" bloomwall attach eth0
	bloomwall unload
	run -0 "${other[@]}" why 203.0.113.7
	[[ $output == *seven:1* && $(program_on eth0) != null ]]
	"${other[@]}" unload
}

@test "ip link before a load filters with it, and follows reloads and bans" {
	for section in xdp xdp.frags; do
		stock_attach eth0 $section
		gets_through 203.0.113.7
		bloomwall load seven
		is_dropped 203.0.113.7
		bloomwall load six
		gets_through 203.0.113.7
		bloomwall add 2001:db8::7
		is_dropped 2001:db8::7
		bloomwall unload
		[[ $(program_on eth0) == null ]]
	done
}

@test "ip link after a load filters with it, and status lists the interface" {
	bloomwall load seven
	for section in xdp xdp.frags; do
		stock_attach eth0 $section
		is_dropped 203.0.113.7
		gets_through 203.0.113.6
		status_is .interfaces '[{"name":"eth0","mode":"native","problem":null}]'
		bloomwall detach eth0
	done
}

@test "status flags ip link's program on a link that is not Ethernet, and attach mends it" {
	ip tuntap add tun0 mode tun
	bloomwall load seven
	stock_attach tun0 xdp
	[[ $(status_of '.interfaces[0].problem') == *"not Ethernet"* ]]
	bloomwall attach tun0
	status_is '.interfaces[0].problem' null
}

@test "status flags a program whose maps are no longer the pinned ones" {
	stock_attach eth0 xdp
	rm /sys/fs/bpf/xdp/globals/bloomwall*
	bloomwall load seven
	run -0 bloomwall status
	[[ $output == *"eth0"*"NOT FILTERING"* ]]
}

@test "interfaces with more names than a page holds hide neither themselves nor others" {
	ip link add eth1 type veth peer name eth2
	printf 'link property add dev lo altname %0120d\n' {1..400} | ip -batch -
	run bloomwall attach eth1 seven
	printf 'link property del dev lo altname %0120d\n' {1..400} | ip -batch -
	[[ $status == 0 && $(program_on eth1) != null ]]
}

@test "attach refuses to cover its own XDP program with another, and unload detaches such a stack" {
	ip link add bridge0 type bridge
	ip link set eth0 master bridge0
	bloomwall attach eth0 seven
	fails "bridge0 lies on eth0" bloomwall attach --mode generic bridge0
	stock_attach bridge0 xdp
	bloomwall unload
	[[ $(program_on eth0) == null && $(program_on bridge0) == null ]]
}

@test "a pin directory with a dot, which bpffs refuses, is explained" {
	BLOOMWALL_PIN_DIR=/sys/fs/bpf/eth0.5 fails "no dot" bloomwall load seven
}
