#!/usr/bin/env bats
# Native, tc and generic mode: moving between them, and what the service does while the MTU may change.
# shellcheck disable=SC2154 # network.bash sets started

load network

mode_is() {
	status_is '[.interfaces[] | select(.name == "eth0").mode]' "[\"$1\"]"
}

# The programs of Bloomwall on eth0's tc hooks.
tc_programs() {
	"$BUILD/tests/cli/tc_programs" eth0 | grep '^bloomwall' | xargs
}

configure() {
	printf '%s\n' "interfaces = eth0" "$@" "[list seven]" "file = $PWD/seven" >"$BLOOMWALL_CONFIG"
}

# An eth0 that is down, and whose driver wants a second queue for native XDP.
make_eth0_refuse() {
	ip link delete eth0
	ip link add eth0 numrxqueues 2 type veth peer name far0 numtxqueues 2
	ethtool -L eth0 rx 1
	ethtool -L far0 tx 2
}

set_mtu() {
	ip link set eth0 mtu "$1"
	peer ip link set eth0 mtu "$1"
}

@test "tc mode filters both families at any size, follows reloads and bans, and detaches" {
	set_mtu 9000
	run -0 bloomwall attach --mode tc eth0 seven
	[[ $output == *"attached to eth0 in tc mode"* && $(program_on eth0) == null ]]
	mode_is tc
	is_dropped 203.0.113.7 -s 8900
	is_dropped 2001:db8::7
	gets_through 203.0.113.6 -s 8900
	bloomwall load six
	gets_through 203.0.113.7
	bloomwall add 2001:db8::7
	is_dropped 2001:db8::7
	bloomwall attach eth0
	[[ $(tc_programs) == bloomwall_in ]]
	bloomwall detach eth0
	gets_through 203.0.113.6
	[[ -z $(tc_programs) ]]
}

@test "moving between tc and XDP lets no listed packet through" {
	bloomwall attach eth0 seven
	gets_through 203.0.113.6
	start nsenter --net=/run/netns/peer ping -nq -i 0.002 -w 100 -I 203.0.113.7 192.0.2.1 >flood
	eventually drops_since 0
	for mode in tc generic tc native; do
		bloomwall attach --mode $mode eth0
		mode_is $mode
	done
	kill -INT "${started[-1]}"
	wait "${started[-1]}" || true
	[[ $(<flood) == *" 0 received"* && -z $(tc_programs) ]]
}

@test "two instances share an interface in tc mode, and each removes only its own" {
	other=(env BLOOMWALL_PIN_DIR=/sys/fs/bpf/other bloomwall)
	bloomwall attach --mode tc eth0 seven
	"${other[@]}" attach --mode tc eth0 six
	run ! ping_from 203.0.113.6 0.2
	is_dropped 203.0.113.7
	"${other[@]}" unload
	gets_through 203.0.113.6
	is_dropped 203.0.113.7
}

@test "the service filters in tc mode until the link is up, and then in native mode" {
	configure
	ip link set eth0 down
	bloomwall service start
	mode_is tc
	bloomwall service save
	mode_is tc
	set_mtu 9000
	ip link set eth0 up
	ip route add 203.0.113.0/24 dev eth0
	is_dropped 203.0.113.7 -s 8900
	bloomwall service online
	mode_is native
	[[ -z $(tc_programs) ]]
	is_dropped 203.0.113.7 -s 8900
}

@test "the service asks a driver that refuses only once, until a setting changes" {
	configure
	make_eth0_refuse
	bloomwall service start
	ip link set eth0 up
	ip address add 192.0.2.1/24 dev eth0
	run -0 bloomwall service online
	[[ $output == *"no native XDP"*queues* ]]
	run -0 bloomwall service save
	[[ $output != *native* ]]
	mode_is tc
	ethtool -L eth0 rx 2
	bloomwall service save
	mode_is native
}

@test "the service leaves tc mode alone if the configuration or a command chose it" {
	configure "mode = tc"
	bloomwall service start
	bloomwall service save
	mode_is tc
	bloomwall unload
	configure
	bloomwall service start
	mode_is native
	bloomwall attach --mode tc eth0
	bloomwall service save
	mode_is tc
}

@test "a configured mode that the driver refuses fails the check, while tc mode filters" {
	configure "mode = native"
	make_eth0_refuse
	bloomwall service start
	ip link set eth0 up
	ip address add 192.0.2.1/24 dev eth0
	fails "no native XDP" bloomwall service online
	run -1 bloomwall status --check
	[[ $output == *"eth0"*"not in the configured native mode"* ]]
	mode_is tc
}

# published_for_tc COUNT LIST: after a load of LIST.
published_for_tc() {
	bloomwall load --approximate 1e-6 "$2"
	[[ $(bpftool -j map dump pinned /sys/fs/bpf/xdp/globals/bloomwall*_tc |
		jq 'map(.value | arrays) | length') == "$1" ]]
}

@test "reloads stop building a program for tc once no interface uses it" {
	configure
	bloomwall attach --mode tc eth0 seven
	published_for_tc 1 seven
	bloomwall attach --mode native eth0
	eventually published_for_tc 0 six
	bloomwall attach --mode tc eth0
	is_dropped 203.0.113.6
}

@test "dispatcher mode follows reloads, whether or not the kernel takes a dispatcher" {
	bloomwall attach --mode dispatcher eth0 seven
	is_dropped 203.0.113.7
	bloomwall load six
	gets_through 203.0.113.7
	is_dropped 203.0.113.6
	bloomwall detach eth0
	[[ $(program_on eth0) == null ]]
}

@test "the service does not list all interfaces anew for each one that it attaches to" {
	requests_at_start() {
		strace -qq -o calls -e trace=sendto bloomwall service start >/dev/null
		bloomwall unload >/dev/null
		wc -l <calls
	}
	printf '%s\n' "interfaces = many*" "mode = generic" "[list seven]" "file = $PWD/seven" >"$BLOOMWALL_CONFIG"
	ip link add many0 type veth peer name far0
	one=$(requests_at_start)
	for i in {1..20}; do
		ip link add "many$i" type veth peer name "far$i"
	done
	many=$(requests_at_start)
	# Each of the twenty takes one request to attach.
	((many >= one + 20 && many < one + 30))
}
