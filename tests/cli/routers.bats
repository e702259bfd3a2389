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
	printf '%s\n' 203.0.113.9 2001:db8::9 >"$www/not-for-guests.txt"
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
		outward answered udp client 9
		outward lost udp guest 9
		inward answered udp 6 51820
		inward lost udp 7 51820
		inward lost udp 8 51820
	)
	monitor_names client lan0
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
