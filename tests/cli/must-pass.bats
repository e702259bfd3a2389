#!/usr/bin/env bats
# What a list must let through for a network to work, with real packets across a router.
# shellcheck disable=SC2154 # bats sets output

load ../support/router

# "far" lies behind "wan", which takes only small packets there, and says so as host 7.
setup_file() {
	router_create
	ip netns add far
	ip -n wan link add far0 mtu 1280 type veth peer name eth0 netns far
	nsenter --net=/run/netns/wan sh -c 'echo 1 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding'
	{
		addressed far0 198.51.100.1 2001:db8:2::1
		printf 'route add %s dev eth0 src %s\n' 192.0.2.1 203.0.113.7 2001:db8:f::1 2001:db8::7
	} | ip -n wan -batch -
	behind eth0 198.51.100 2001:db8:2 | ip -n far -batch -
}

setup() {
	bats_require_minimum_version 1.5.0
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' 203.0.113.7 2001:db8::7 >seven
}

teardown() {
	bloomwall unload 2>/dev/null
}

within() {
	nsenter --net="/run/netns/$1" "${@:2}"
}

dropped() {
	bloomwall status --json | jq .dropped.packets
}

# uploads ADDRESS: the client sends more than fits in a packet.
uploads() {
	within far timeout 30 socat -u TCP6-LISTEN:7,reuseaddr,ipv6only=0 CREATE:received 3>&- &
	head -c 100000 /dev/zero | within client socat -u - "TCP:$1:7,retry=200,interval=0.05"
	wait $!
	[[ $(stat -c %s received) == 100000 ]]
}

@test "TCP to an unlisted peer learns the path's MTU from a listed router" {
	bloomwall attach wan0 seven
	uploads 198.51.100.2
	uploads '[2001:db8:2::2]'
	[[ $(ip -n client route get 198.51.100.2) == *"mtu 1280"* ]]
	[[ $(ip -n client route get 2001:db8:2::2) == *"mtu 1280"* ]]
	(($(bloomwall status --json | jq .passed.allowed.packets) >= 2))
	inward lost udp 7 53 | probe
}

@test "that router's errors about a listed peer drop" {
	printf '%s\n' 198.51.100.9 2001:db8:2::9 >>seven
	bloomwall attach wan0 seven
	for peer in 198.51.100.9 2001:db8:2::9; do
		before=$(dropped)
		run ! ping -nq -c 1 -W 0.3 -M 'do' -s 1400 $peer
		(($(dropped) > before))
		[[ $(ip route get $peer) != *mtu* ]]
	done
}

@test "a DHCPv6 reply passes from any port, and only to the client's" {
	bloomwall attach wan0 seven
	probe <<-END
		answered udp wan 2001:db8::7 40000 here 2001:db8:f::1 546
		lost udp wan 2001:db8::7 547 here 2001:db8:f::1 547
	END
	run -1 bloomwall why 'udp [2001:db8::7]:40000 -> [2001:db8:f::1]:546'
	[[ $output == *"DHCP always passes"* ]]
}

@test "a subnet's broadcast passes an inverted list of destinations, and hinders no ban" {
	bloomwall attach wan0 --invert --match destination seven
	echo 0 >/proc/sys/net/ipv4/icmp_echo_ignore_broadcasts
	within wan sh -c 'echo 1 >/proc/sys/net/ipv4/icmp_echo_ignore_broadcasts'
	within wan ping -nqb -c 1 -w 20 192.0.2.255
	run -1 bloomwall why 'udp 192.0.2.9:137 -> 192.0.2.255:137'
	[[ $output == *"192.0.2.255 is a broadcast address"* ]]
	bloomwall test 'udp 192.0.2.9:137 -> 192.0.2.253:137'
	bloomwall add 192.168.1.128/25
	bloomwall status --check
}

@test "an inbound list passes all of a large ping, and a tunnel once this side has sent" {
	bloomwall attach wan0 --inbound seven
	for host in 203.0.113.7 2001:db8::7; do
		ping -nq -c 1 -w 20 -s 5000 $host
		within client ping -nq -c 1 -w 20 -s 5000 $host
	done
	run ! within wan ping -nq -c 1 -W 0.1 -s 5000 -I 203.0.113.7 192.0.2.1
	probe < <(
		inward lost raw 7 0
		outward answered raw here 7
		inward answered raw 7 0
	)
}

@test "it passes a container's replies where a later tc program does the NAT, and no more" {
	nft insert rule inet router out udp sport 5000 accept
	tc qdisc add dev wan0 clsact
	tc filter add dev wan0 egress priority 5 bpf direct-action object-file "$BUILD/tests/cli/nat.bpf.o" section tc/out
	tc filter add dev wan0 ingress priority 5 bpf direct-action object-file "$BUILD/tests/cli/nat.bpf.o" section tc/in
	for mode in native tc; do
		bloomwall attach --mode $mode wan0 --inbound seven
		probe <<-END
			lost udp wan 203.0.113.7 53 container 172.17.0.2 5000 192.0.2.1 40000
			answered udp container 172.17.0.2 5000 wan 203.0.113.7 53
			lost udp wan 203.0.113.7 54 container 172.17.0.2 5000 192.0.2.1 40000
			lost udp wan 203.0.113.7 53 here 192.0.2.1 51820
			answered udp client 192.168.1.2 0 wan 203.0.113.7 123
			lost udp wan 203.0.113.7 123 container 172.17.0.2 80 192.0.2.1 8080
		END
		bloomwall unload
	done
}
