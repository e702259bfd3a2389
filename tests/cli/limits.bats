#!/usr/bin/env bats
# The `limit` command and [limit] sections, with real packets.
# shellcheck disable=SC2154 # bats sets output and stderr

load network

# answers SOURCE COUNT: how many of that many pings are answered.
answers() {
	local before
	before=$(status_of .dropped.packets)
	ping_from "$1" 0.1 -c "$2" -l "$2" -i 0.002 || true
	echo $(($2 - $(status_of .dropped.packets) + before))
}

limits_are() {
	status_is '[.limits[] | "\(.name) \(.settings.rate)"] | join(", ")' "$1"
}

@test "a limit holds each source to its burst, over reloads too, and is counted and named" {
	bloomwall limit ping --traffic icmp --rate 3/h
	bloomwall attach eth0
	[[ $(answers 203.0.113.6 5) == 3 && $(answers 2001:db8::6 2) == 2 ]]
	echo 198.51.100.1 | bloomwall load other=-
	bloomwall limit more --traffic udp --rate 0
	is_dropped 203.0.113.6
	gets_through 203.0.113.7
	# They share a /64.
	[[ $(answers 2001:db8::7 2) == 1 ]]
	status_is '[.dropped.limited.packets, (.limits[] | .packets)]' '[4,0,4]'
	bloomwall status | grep -E '^  ping +0 +4 .*traffic=icmp rate=3/h$'
	bloomwall metrics | grep -Fx 'bloomwall_limit_packets_total{limit="ping",mode="drop"} 4'
	start nsenter --net=/run/netns/peer ping -nq -w 60 -i 0.01 -I 203.0.113.6 192.0.2.1 >/dev/null
	[[ $(bloomwall monitor --count 1 --for 20s) == *"limited by ping" ]]
	bloomwall limit --remove ping
	gets_through 203.0.113.6
}

@test "count-only passes what it counts, and bans nobody" {
	bloomwall attach eth0 seven
	bloomwall limit ping --traffic icmp --rate 2/h --ban 1h --count-only
	[[ $(answers 203.0.113.6 5) == 5 && -z $(bloomwall bans) ]]
	status_is '[.passed.counted.packets, .limits[0].packets]' '[3,3]'
}

@test "bans, why, test, log and del know a limit's ban" {
	bloomwall attach eth0 /dev/null
	bloomwall limit trap --traffic udp --ports udp/23 --rate 0 --ban 1h
	gets_through 2001:db8::6
	peer socat -u - 'UDP6:[2001:db8:f::1]:23,bind=[2001:db8::7]' <<<knock
	eventually status_is '.limits[0].bans' 1
	is_dropped 2001:db8::6
	bloomwall limit trap --traffic udp --ports udp/23-25 --rate 0 --ban 1h
	[[ $(bloomwall bans) == 2001:db8::/64*owner=limit-trap* ]]
	[[ $(bloomwall why 2001:db8::6) == *blocked*limit-trap* ]]
	verdicts "blocked clear" 2001:db8::6 203.0.113.6
	[[ $(bloomwall log 2001:db8::6) == *limit-trap* ]]
	bloomwall del 2001:db8::/64
	gets_through 2001:db8::6
}

@test "allowances, a new gateway and other interfaces are not limited" {
	bloomwall attach eth0 /dev/null
	bloomwall limit ping --traffic icmp --rate 0 --interfaces 'wan*'
	gets_through 203.0.113.6
	bloomwall limit ping --traffic icmp --rate 0 --interfaces 'eth*'
	is_dropped 203.0.113.6
	bloomwall allow 203.0.113.6
	gets_through 203.0.113.6
	is_dropped 203.0.113.7
	ip route add 198.51.100.0/24 via 203.0.113.7
	bloomwall service reconcile
	gets_through 203.0.113.7
}

@test "a packet that crosses a port and its bridge is charged once, whichever of them is attached" {
	ip link add bridge0 type bridge
	ip address flush dev eth0
	ip -batch - <<-END
		link set eth0 master bridge0
		address add 192.0.2.1/24 dev bridge0
		link set bridge0 up
		route add 203.0.113.0/24 dev bridge0
	END
	local rate=4
	# A limit with another rate has whole budgets.
	passes_its_burst() {
		bloomwall status --check
		eventually gets_through 203.0.113.7
		[[ $(answers 203.0.113.6 $((rate + 2))) == "$rate" ]]
		bloomwall limit ping --traffic icmp --rate $((++rate))/h "$@"
	}
	bloomwall limit ping --traffic icmp --rate $rate/h
	bloomwall attach bridge0
	passes_its_burst
	bloomwall attach eth0
	passes_its_burst --interfaces bridge0
	passes_its_burst
	bloomwall detach eth0
	passes_its_burst
}

@test "--try, diff and rollback cover limits" {
	bloomwall load seven
	bloomwall limit a --traffic syn --rate 5/s
	bloomwall limit a --traffic syn --rate 5/s --json | jq -e '.changed | not'
	bloomwall limit a --traffic syn --rate 9/s
	[[ $(bloomwall diff) == *rate=5/s*rate=9/s* ]]
	bloomwall rollback
	limits_are "a 5/s"
	bloomwall limit --remove a --try 300ms
	eventually limits_are "a 5/s"
}

@test "a limit by hand outlasts update, and load returns to the configured ones" {
	export BLOOMWALL_CONFIG=$PWD/conf
	printf '%s\n' "interfaces = eth0" "[limit a]" "traffic = syn" "rate = 5/s" >conf
	bloomwall service start
	bloomwall limit b --traffic udp --rate 7/s
	bloomwall status --check
	bloomwall limit --remove a
	run -1 bloomwall status --check
	[[ $output == "limit a: "* ]]
	printf '%s\n' "[limit c]" "traffic = icmp" "rate = 1/s" >>conf
	bloomwall update
	limits_are "b 7/s, c 1/s"
	bloomwall load
	limits_are "a 5/s, c 1/s"
	bloomwall status --check
}

@test "replay tries the loaded limits on whole budgets" {
	bloomwall limit ping --traffic icmp --rate 2/h
	python3 -c 'import struct, sys
ping = struct.pack(">4I", 1, 0, 28, 28) + bytes.fromhex("4500001c0000000040010000cb007106c0000201" + "08" + "00" * 7)
sys.stdout.buffer.write(struct.pack(">IHH4I", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 101) + ping * 5)' >capture
	for _ in 1 2; do
		bloomwall replay capture | grep -E '^  ping +3 +84  drop$'
	done
}

@test "a mistake is refused, and changes nothing" {
	bloomwall load seven
	fails "needs both traffic and rate" bloomwall limit a --rate 5/s
	fails "--rate: write packets or bits" bloomwall limit a --traffic syn --rate 5
	fails "there is no limit a" bloomwall limit --remove a
	fails "takes only the limit's name" bloomwall limit --remove a --rate 0
	for name in {1..16}; do
		bloomwall limit "$name" --traffic icmp --rate 0
	done
	fails "at most 16 limits" bloomwall limit a --traffic icmp --rate 0
	status_is '.limits | length' 16
}
