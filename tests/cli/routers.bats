#!/usr/bin/env bats
# The recipes of docs/routers.md, taken from there, with real packets across NAT.
# shellcheck disable=SC2154 # bats sets output, and feeds.bash the rest

load feeds
load ../support/router

# countries [FIRST LAST CODE]...
countries() {
	printf '%s\t%s\t64496\t%s\tExample\n' "$@" | gzip >"$www/ip2asn-combined.tsv.gz"
}

setup_file() {
	router_create
	serve_feeds
	ip netns add guest
	ip link add guest0 type veth peer name eth0 netns guest
	addressed guest0 192.168.20.1 fd00:20::1 | ip -batch -
	behind eth0 192.168.20 fd00:20 | ip -n guest -batch -
	echo '{"cidr":"203.0.113.7/32"}' >"$www/drop_v4.json"
	echo '{"cidr":"2001:db8::7/128"}' >"$www/drop_v6.json"
	printf '%s\n' 203.0.113.8 2001:db8::8 >"$www/3.txt"
	sed -n '/^...text/,/^...$/{//!p}' "$BATS_TEST_DIRNAME/../../docs/routers.md" >"$www/not-for-guests.txt"
	printf 'address add %s dev eth0\n' 192.168.1.3/24 'fd00:1::3/64 nodad preferred_lft 0' | ip -n client -batch -
	countries 203.0.113.{4,6} DE 203.0.113.7{,} AT 203.0.113.{8,15} FR \
		2001:db8::{4,6} DE 2001:db8::7{,} AT 2001:db8::{8,f} FR
}

teardown_file() {
	stop_feeds
}

setup() {
	bats_require_minimum_version 1.5.0
	cd "$BATS_TEST_TMPDIR" || return
	export BLOOMWALL_STATE_DIR=$PWD/state
}

teardown() {
	bloomwall unload 2>/dev/null
}

# follow HEADING: its recipe, with our own server, files and uplink.
follow() {
	sed -n "/^## $1/,/^\`\`\`\$/p" "$BATS_TEST_DIRNAME/../../docs/routers.md" |
		sed -E "1,/^\`\`\`ini/d; \$d; s|https://.*/|$http/|; s|/etc/bloomwall|$www|; s/eth0/wan0/" \
			>"$BLOOMWALL_CONFIG"
	bloomwall update
	bloomwall service start
	bloomwall status --check
}

# monitor_names NAMESPACE INTERFACE
monitor_names() {
	bloomwall monitor --count 1 --for 20s >seen 3>&- &
	while kill -0 $! 2>/dev/null; do
		outward lost udp "$1" 7 | head -1 | probe
	done
	[[ $(<seen) == *$'\t'"$2"$'\t'"udp ${ipv4_of[$1]}:"*" -> 203.0.113.7:443"* ]]
}

@test "a home router" {
	follow "A home router"
	probe < <(
		for sender in here client guest; do
			outward answered udp $sender 8
			outward answered tcp $sender 8
			outward lost udp $sender 7
		done
		outward lost raw client 7
		outward answered udp guest 9
		inward answered udp 6 51820
		inward lost udp 7 51820
		inward lost udp 8 51820
	)
	monitor_names client lan0
}

@test "its guests reach the router and not the LAN" {
	follow "A home router"
	probe < <(
		for protocol in udp tcp raw; do
			echo lost $protocol guest 192.168.20.2 0 client 192.168.1.2 445
			echo lost $protocol guest fd00:20::2 0 client fd00:1::2 445
		done
		echo answered udp guest 192.168.20.2 0 here 192.168.20.1 53
		echo answered udp guest fd00:20::2 0 here fd00:20::1 53
		echo answered tcp here 192.168.1.1 0 client 192.168.1.2 445
	)
}

# exempt_client FATE PROTOCOL HOST
exempt_client() {
	outward "$1" "$2" client "$3" | sed 's/192.168.1.2/192.168.1.3/; s/fd00:1::2/fd00:1::3/'
}

exempt_client_alone_gets_through() {
	probe < <(
		for protocol in udp tcp raw; do
			exempt_client answered $protocol 7
		done
		for sender in client guest here; do
			outward "$1" udp $sender 7
		done
		inward lost udp 7 51820
		inward lost tcp 7 22
	)
	nsenter --net=/run/netns/client ping -nq -c 1 -w 20 -s 4000 -I 192.168.1.3 203.0.113.7
	nsenter --net=/run/netns/client ping -nq -c 1 -w 20 -s 4000 -I fd00:1::3 2001:db8::7
}

@test "its exempt client is freed from one list behind NAT, and from no ban" {
	follow "A home router"
	exempt_client_alone_gets_through lost
	run -1 bloomwall why 'tcp 192.168.1.3:40000 -> 203.0.113.7:443'
	[[ $output == *clear*"list drop"*exempt* ]]
	bloomwall test 'tcp 192.168.1.2:40000 -> 203.0.113.7:443'
	bloomwall add 203.0.113.7 2001:db8::7
	exempt_client unanswered udp 7 | probe
}

@test "so it is from a list of the uplink alone, when NAT picks ports at random" {
	follow "A home router"
	nft insert rule inet router out oifname wan0 masquerade fully-random
	sed -i '/^exempt/a interfaces = wan0' "$BLOOMWALL_CONFIG"
	bloomwall load
	exempt_client_alone_gets_through lost
	sed -i '/^match = both/d' "$BLOOMWALL_CONFIG"
	bloomwall load
	exempt_client_alone_gets_through unanswered
}

@test "a Docker host" {
	follow "A Docker host"
	probe < <(
		outward answered udp container 8
		outward lost udp container 7
		inward answered tcp 6 8080
		inward lost tcp 7 8080
		inward lost tcp 8 8080
		inward lost udp 8 8080
	)
	nsenter --net=/run/netns/container ping -nq -c 1 -w 20 203.0.113.8
	nsenter --net=/run/netns/container ping -nq -c 1 -w 20 2001:db8::8
	monitor_names container docker0
}

@test "SSH from two countries" {
	follow "SSH from two countries"
	probe < <(
		inward answered tcp 6 22
		inward answered tcp 7 22
		inward lost tcp 8 22
		inward lost tcp 9 22
		inward answered tcp 8 443
		echo answered tcp client 192.168.1.2 0 here 192.168.1.1 22
	)
	countries 203.0.113.{4,6} DE 203.0.113.{8,15} FR 203.0.113.{16,31} FR 203.0.113.{32,63} FR
	run -2 bloomwall update ssh-countries
	[[ $output == *may-shrink* ]]
	inward answered tcp 7 22 | probe
	bloomwall add 203.0.113.7 2001:db8::7
	inward lost tcp 7 22 | probe
}
