# A router with NAT in both families, and namespaces around it, for tests/cli/probe.
#
#   wan ---- wan0   lan0 ---- client      docker0 (a bridge) ---- container
#
# "wan" has the hosts 203.0.113.N and 2001:db8::N, for N from 6 to 9. Port 8080 is published from
# the container's port 80.
# shellcheck shell=bash

# addressed LINK IPV4 IPV6: lines for `ip -batch`, as are those of the next function.
addressed() {
	printf '%s\n' "link set $1 up" "address add $2/24 dev $1" "address add $3/64 dev $1 nodad"
}

# behind LINK NET4 NET6: host 2 of a network whose router is host 1.
behind() {
	addressed "$1" "$2.2" "$3::2"
	printf 'route add default via %s\n' "$2.1" "$3::1"
}

router_create() {
	echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
	echo 1 >/proc/sys/net/ipv4/ip_forward
	echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
	{
		printf 'netns add %s\n' wan client container
		printf 'link add %s type veth peer name eth0 netns %s\n' wan0 wan lan0 client veth0 container
		printf '%s\n' "link add docker0 type bridge" "link set veth0 up master docker0"
		addressed wan0 192.0.2.1 2001:db8:f::1
		addressed lan0 192.168.1.1 fd00:1::1
		addressed docker0 172.17.0.1 fd00:17::1
		printf 'route add default via %s\n' 192.0.2.254 2001:db8:f::fe
	} | ip -batch -
	{
		addressed eth0 192.0.2.254 2001:db8:f::fe
		printf 'address add %s dev eth0\n' 203.0.113.{6..9}/32
		printf 'address add %s dev eth0 nodad\n' 2001:db8::{6..9}/128
	} | ip -n wan -batch -
	behind eth0 192.168.1 fd00:1 | ip -n client -batch -
	behind eth0 172.17.0 fd00:17 | ip -n container -batch -
	nft -f - <<-END
		table inet router {
			chain out { type nat hook postrouting priority srcnat; oifname wan0 masquerade; }
			chain in {
				type nat hook prerouting priority dstnat;
				iifname wan0 meta l4proto { tcp, udp } th dport 8080 dnat ip to 172.17.0.2:80
				iifname wan0 meta l4proto { tcp, udp } th dport 8080 dnat ip6 to [fd00:17::2]:80
			}
		}
	END
}

declare -gA ipv4_of=([here]=192.0.2.1 [client]=192.168.1.2 [container]=172.17.0.2 [guest]=192.168.20.2)
declare -gA ipv6_of=([here]=2001:db8:f::1 [client]=fd00:1::2 [container]=fd00:17::2 [guest]=fd00:20::2)

# Each of these prints an exchange in both families.

# outward FATE PROTOCOL NAMESPACE HOST [OWN_PORT]
outward() {
	echo "$1 $2 $3 ${ipv4_of[$3]} ${5-0} wan 203.0.113.$4 443"
	echo "$1 $2 $3 ${ipv6_of[$3]} ${5-0} wan 2001:db8::$4 443"
}

# inward FATE PROTOCOL HOST PORT
inward() {
	local server=here port=$4
	((port != 8080)) || server=container port=80
	echo "$1 $2 wan 203.0.113.$3 0 $server ${ipv4_of[$server]} $port ${ipv4_of[here]} $4"
	echo "$1 $2 wan 2001:db8::$3 0 $server ${ipv6_of[$server]} $port ${ipv6_of[here]} $4"
}

probe() {
	"$BUILD/tests/cli/probe" "$@"
}
