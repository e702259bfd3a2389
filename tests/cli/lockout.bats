#!/usr/bin/env bats
# What keeps an operator from being locked out: sparing, the allowlist, trials and the guard.

load network

listens() {
	[[ -n $(ss -Hltn "sport = $1") ]]
}

serve_echo() {
	start socat "TCP-LISTEN:$1,fork,reuseaddr" PIPE
	eventually listens "$1"
}

# echoes SOURCE PORT SECONDS
echoes() {
	[[ $(peer socat -t "$3" - "TCP:192.0.2.1:$2,bind=$1,connect-timeout=$3" <<<hello) == hello ]]
}

# check_home_network LISTED_IPV4 LISTED_IPV6 LIST...
check_home_network() {
	ip -batch - <<-END
		address add 192.168.1.10/24 dev eth0
		address add fd00::10/64 dev eth0 nodad
		address add fe80::10/64 dev eth0 nodad
		route add default via 192.168.1.1
		route add ::/0 via fe80::1 dev eth0
	END
	for address in 192.168.1.{1,20}/24 {fe80::{1,20},fd00::20}/64\ nodad; do
		echo "address add $address dev eth0"
	done | ip -n peer -batch -
	serve_echo 7000
	coproc peer socat - TCP:192.168.1.10:7000,bind=192.168.1.20 3>&-
	client=$COPROC_PID
	echo before >&"${COPROC[1]}"
	read -rt 10 -u "${COPROC[0]}" first

	run -0 bloomwall attach eth0 "${@:3}"
	[[ $output == *spared*192.168.0.0/16*fe80::/10* ]]
	ip neighbour flush dev eth0
	peer ip neighbour flush dev eth0
	for neighbour in 192.168.1.{1,20} fe80::{1,20}%eth0 fd00::20; do
		ping -nq -c 1 -W 10 "$neighbour"
	done
	echo after >&"${COPROC[1]}"
	read -rt 10 -u "${COPROC[0]}" second
	[[ $first$second == beforeafter ]]
	eval "exec ${COPROC[1]}>&-"
	wait "$client"

	peer ip address add "$1/32" dev eth0
	peer ip address add "$2/128" dev eth0 nodad
	is_dropped "$1"
	is_dropped "$2"
}

@test "a home network keeps its gateway, neighbours and connections under lists of bogons" {
	printf '%s\n' 10.0.0.0/8 192.168.0.0/16 198.51.100.0/24 8000::/1 2001:db8:7::/48 >bogons
	check_home_network 198.51.100.1 2001:db8:7::1 bogons
}

@test "so it does under firehol_level1 and fullbogons, while Spamhaus ranges drop" {
	# shellcheck disable=SC2154 # network.bash sets it
	[[ -d $real_lists ]] || skip "the real lists are not here"
	cd "$real_lists"
	spamhaus=$(cut -d ' ' -f 1 spamhaus-drop.txt | grep -m 1 -Fxf firehol_level1.netset)
	check_home_network 198.51.100.1 2001:db8:7::1 firehol_level1.netset fullbogons-ipv6.txt
	verdicts blocked "${spamhaus%/*}"
}

@test "--bogons keeps local blocks, but still spares the host, its next hops and its resolvers" {
	ip address add 10.0.0.2/24 dev eth0
	ip route add default via 10.0.0.1
	ip route add 198.51.100.0/24 nexthop via 10.0.0.3 nexthop via 10.0.0.4
	mkdir -p /run/systemd/resolve
	echo nameserver 10.0.0.53 >/run/systemd/resolve/resolv.conf
	run -0 bloomwall load --bogons - <<<10.0.0.0/8
	rm /run/systemd/resolve/resolv.conf
	[[ $output == *spared*10.0.0.1* ]]
	verdicts "clear clear clear clear clear blocked" 10.0.0.{1,2,3,4,53,5}
	run -1 bloomwall why 10.0.0.1
	[[ $output == *"10.0.0.0/8"*"a next hop"* ]]
}

@test "an entry inside a local block is honoured, and named" {
	printf '%s\n' 10.0.0.0/8 10.9.0.0/16 >local
	run -0 bloomwall load local
	[[ $output == *"local:2: 10.9.0.0/16"* ]]
	verdicts "blocked clear" 10.9.0.1 10.8.0.1
}

@test "add refuses to ban a next hop without --force" {
	ip route add default via 192.0.2.254
	bloomwall load seven
	fails "--force" bloomwall add 192.0.2.128/25 198.51.100.1
	verdicts "clear blocked" 192.0.2.254 198.51.100.1
	bloomwall add --force 192.0.2.254
	verdicts blocked 192.0.2.254
}

@test "add takes a port rule from anywhere, unless it drops what keeps the host online" {
	ip route add default via 192.0.2.254
	bloomwall add 'udp *:11211 -> *' 'udp * -> *:53' 'udp * -> *:51820' 'tcp * -> *:23'
	verdicts "blocked clear" 'udp 203.0.113.7:'{11211,53}' -> 192.0.2.1:40000'
	for rule in 'udp *:53 -> *' 'udp * -> *:1024-65535' 'udp * -> *' 'tcp [::/0] -> *'; do
		fails "DNS replies (a list loaded with --inbound lets replies in); --force" bloomwall add "$rule"
	done
	fails "BGP" bloomwall add 'tcp * -> *:179'
	fails "192.0.2.254 is a next hop" bloomwall add 'udp 192.0.2.128/25:11211 -> *'
	status_is .bans 4
	bloomwall add --force 'udp *:53 -> *'
}

@test "add refuses a rule that drops the host's time or downloads, and warns of any other replies" {
	bloomwall attach eth0
	fails "NTP replies (a list loaded with --inbound" bloomwall add 'udp *:123 -> *'
	fails downloads bloomwall add 'tcp *:443 -> *'
	for rule in 'udp *:11211 -> *' 'tcp *:25 -> *' 'udp *:123 -> *:123' 'udp * -> *:123'; do
		run -0 bloomwall add "$rule"
		[[ $output == *"also drops the replies"*--inbound* ]]
	done
	run -0 bloomwall add 'udp * -> *:51820' 'tcp * -> *:23' 'udp 198.51.100.7:123 -> *'
	[[ $output == "added 3" ]]
}

@test "a banned address that becomes the gateway is noticed, and allowed while it is one" {
	bloomwall attach eth0
	bloomwall add 192.0.2.128/25
	bloomwall add --force 192.0.2.253
	ip route add default via 192.0.2.254
	ip route add 198.18.0.0/15 via 192.0.2.253
	run -1 bloomwall status --check
	[[ $output == *192.0.2.254*"is banned"* && $output != *192.0.2.253* ]]
	bloomwall service reconcile
	bloomwall status --check
	verdicts "clear blocked blocked" 192.0.2.{254,253,252}
	bloomwall service reconcile --json | jq -e '.changed == false'
	ip route del default
	bloomwall service reconcile
	verdicts blocked 192.0.2.254
}

@test "a ban on DHCP's ports is taken, since DHCP passes it, as why says" {
	bloomwall add 'udp * -> *:1-1023'
	verdicts "clear blocked" 'udp 203.0.113.7:'{67,66}' -> 192.0.2.1:68'
	for flow in '203.0.113.7:67 -> 192.0.2.1:68' '0.0.0.0:68 -> 255.255.255.255:67'; do
		run -1 bloomwall why "udp $flow"
		[[ $output == *"spared: DHCP always passes"* ]]
	done
}

@test "add refuses a port rule from anywhere that cuts off an SSH user, on whatever port" {
	logged_in() {
		SSH_CONNECTION="198.18.0.1 50000 192.0.2.1 2222" "$@"
	}
	for rule in 'tcp *:* -> *:2222' 'tcp *:50000 -> *' 'tcp *:60000-65535 -> *:2000-3000'; do
		fails "cut off 198.18.0.1, a logged-in SSH user" logged_in bloomwall add "$rule"
	done
	logged_in bloomwall add 'tcp *:* -> *:2223' 'tcp *:11211 -> *' 'udp * -> *:2222'
	bloomwall add 'tcp *:* -> *:2222'
	status_is .bans 4
}

@test "the spared addresses are remembered while no network is up" {
	ip route add default via 192.0.2.254
	echo 192.0.2.0/24 >own
	bloomwall load own
	ip link delete eth0
	rm /sys/fs/bpf/xdp/globals/bloomwall*
	bloomwall load own
	verdicts "clear clear blocked" 192.0.2.254 192.0.2.1 192.0.2.2
}

@test "attach with no list swaps the image only if the spared addresses have changed" {
	ip link set eth0 addrgenmode none
	ip -6 address flush dev eth0 scope link
	bloomwall load - <<<192.0.2.0/24
	bloomwall attach eth0
	bloomwall attach --json eth0 | jq -e '.changed | not'
	ip route add default via 192.0.2.254
	bloomwall attach --json eth0 | jq -e .changed
	verdicts "clear blocked" 192.0.2.254 192.0.2.253
}

@test "an SSH client is spared although sudo strips SSH_CONNECTION" {
	echo 198.18.0.0/24 >clients
	SSH_CONNECTION="198.18.0.1 50000 192.0.2.1 22" bash -c \
		'env -u SSH_CONNECTION bloomwall load clients && exit'
	verdicts "clear blocked" 198.18.0.1 198.18.0.2
}

@test "an allowed host inside a blocked /8 passes, and a load without --allow keeps it so" {
	echo 203.0.0.0/8 >wide
	bloomwall attach eth0 --allow six wide
	bloomwall add 203.0.113.6
	bloomwall load wide
	gets_through 203.0.113.6
	is_dropped 203.0.113.7
	run -1 bloomwall why 203.0.113.6
	[[ $output == *"wide:1"*"live ban"*"allowlist"*"six:1"* ]]
}

@test "why finds each shape of entry in long lists, and gives them in the order of their lines" {
	local holders=(198.0.0.0/8 'tcp 198.51.100.7:1 -> 192.0.2.1:2' 198.51.100.0/24 198.51.100.7
		'udp 198.51.100.0/25 -> *:53' 'udp *:11211 -> *' 198.50.0.0-198.51.200.0)
	local holders6=(2001::/16 'tcp [2001:db8::7]:1 -> [2001:db8::1]:2' 2001:db8::/64 2001:db8::7)
	awk 'BEGIN { for (i = 0; i < 20000; i++) {
		a = sprintf("%d.%d.%d", 11 + i % 80, i / 80, i % 7); b = sprintf("2a00:%x::", i)
		printf "%s.1\n%s.0/24\n%s1\n%s/48\n", a, a, b, b
		printf "tcp %s.1:1 -> 192.0.2.1:2\ntcp [%s1]:1 -> [%s2]:2\n", a, b, b } }' >long
	printf '%s\n' "${holders[@]}" "${holders6[@]}" >>long
	seq -f word%g 20000 >words
	bloomwall load long --text words
	lines_of() {
		bloomwall why --json "$@" | jq -c '[.lists[].line % 120000]'
	}
	[[ $(lines_of 198.51.100.7) == '[1,2,3,4,5,6,7]' && $(lines_of 2001:db8::7) == '[6,8,9,10,11]' ]]
	for i in 1 77 4242 19999; do
		[[ $(lines_of "$(sed -n "$((i * 6 + 1))p" long)") == "[$((i * 6 + 1)),$((i * 6 + 2)),$((i * 6 + 5)),6]" ]]
		[[ $(lines_of "$(sed -n "$((i * 6 + 3))p" long)") == "[$((i * 6 + 3)),$((i * 6 + 4)),"*",6]" ]]
		[[ $(lines_of --text "word$i") == "[$i]" ]]
	done
}

@test "any bad line in an allow file refuses the load" {
	bloomwall load seven
	{ seq -f 198.51.100.%g 200 && echo 198.51.100.300; } >allowed
	fails allowed:201 bloomwall load --allow allowed six
	verdicts "blocked clear" 203.0.113.7 203.0.113.6
}

@test "--ports blocks a list on those ports alone" {
	serve_echo 22
	serve_echo 80
	bloomwall attach eth0 --ports tcp/22,25 seven
	run ! echoes 203.0.113.7 22 0.3
	echoes 203.0.113.7 80 10
	echoes 203.0.113.6 22 10
	verdicts clear 203.0.113.7
}

@test "--inbound stops a listed address from connecting, but not from answering" {
	serve_echo 80
	start nsenter --net=/run/netns/peer socat TCP-LISTEN:80,fork PIPE
	start nsenter --net=/run/netns/peer socat UDP-RECVFROM:53,bind=203.0.113.7,fork PIPE
	bloomwall attach eth0 --inbound seven
	run ! echoes 203.0.113.7 80 0.3
	is_dropped 203.0.113.7
	[[ $(socat -t 10 - TCP:203.0.113.7:80,retry=50,interval=0.1 <<<hello) == hello ]]
	exec {udp}<>/dev/udp/203.0.113.7/53
	echo hello >&"$udp"
	[[ $(timeout 10 head -n 1 <&"$udp") == hello ]]
}

@test "--count-only counts what it would drop, and passes it" {
	bloomwall attach eth0 --count-only seven
	gets_through 203.0.113.7
	status_is '[.lists[0].packets, .dropped.packets]' '[1,0]'
}

@test "--dry-run shows what would be added, removed and spared, and changes nothing" {
	bloomwall load seven six
	printf '%s\n' 203.0.113.7 198.51.100.1 10.0.0.0/8 192.0.2.1 >seven
	run -0 bloomwall attach eth0 --dry-run seven
	for expected in "+ 198.51.100.1" "- 2001:db8::7" "would remove list six" \
		"spared the local blocks 10.0.0.0/8" "spared 192.0.2.1"; do
		[[ $output == *"$expected"* ]]
	done
	status_is '[.generation, .interfaces]' '[1,[]]'
}

@test "a list that is emptied, halved or suddenly vast is refused without --force" {
	seq -f 198.51.100.%g 200 >feed
	bloomwall load feed
	: >empty
	fails empty bloomwall load feed=empty
	head -n 99 feed >short
	fails "over half" bloomwall load feed=short
	cat feed - <<<32.0.0.0/3 >vast
	fails "of IPv4" bloomwall load feed=vast
	verdicts "blocked clear" 198.51.100.200 32.0.0.1
	bloomwall load --force feed=short
	verdicts clear 198.51.100.200
}

# Only this test has started anything in this mount namespace.
timer() {
	pgrep --ns $$ --nslist mnt -f '^bloomwall confirm --timer'
}

no_timer() {
	! timer
}

@test "--try restores the lists, the allowlist and the attachments, though the terminal is lost" {
	echo 2001:db8::7 >allowed
	bloomwall load --allow allowed seven
	run setsid -w bash -c 'bloomwall attach eth0 --try 1s --allow seven six && kill -HUP 0'
	[[ $output == *"attached to eth0"*"on trial"* ]]
	eventually no_timer
	status_is '[.lists[].name, .interfaces, .trial_seconds_left]' '["seven",[],null]'
	verdicts "blocked clear clear" 203.0.113.7 2001:db8::7 203.0.113.6
	run -0 bloomwall why 203.0.113.7
	[[ $output == *seven:1* ]]
	fails "nothing is on trial" bloomwall confirm
	fails "nothing is on trial" bloomwall confirm --undo
	# shellcheck disable=SC2154 # bats sets it
	[[ $stderr != *undone* ]]
}

@test "confirm keeps what is on trial, and so does a plain load" {
	bloomwall load seven
	for keep in confirm "load six"; do
		bloomwall load --try 1h six
		# shellcheck disable=SC2086 # several words
		bloomwall $keep
		eventually no_timer
		status_is '[.lists[].name, .trial_seconds_left]' '["six",null]'
	done
}

@test "a second --try still goes back to what was last confirmed" {
	bloomwall load seven
	bloomwall load --try 1h six
	bloomwall load --try 1s six seven
	eventually no_timer
	status_is '[.lists[].name]' '["seven"]'
}

@test "the next change undoes an overdue trial whose timer was killed" {
	bloomwall load seven
	bloomwall load --try 2s six
	kill -KILL "$(timer)"
	sleep 2
	run -0 bloomwall add 198.51.100.1
	[[ $output == *"not confirmed in time"* ]]
	verdicts "blocked clear" 203.0.113.7 203.0.113.6
}
