#!/usr/bin/env bats
# Who is spared: the clients of real SSH servers and no forgery, and the next hops of a large router.
# shellcheck disable=SC2154 # bats sets output

load network

setup_file() {
	servers=$(tests/support/ssh-servers)
	mosh=$(tests/support/mosh)
	export servers mosh keys=/run/keys libraries
	libraries=$(echo "$servers"/usr/lib/*-linux-*)
	mkdir -p /run/sshd "$keys/.ssh"
	printf '%s\n' "root:x:0:0::$keys:/bin/sh" "alice:x:1000:1000::$keys:/bin/sh" \
		sshd:x:101:65534::/run/sshd:/bin/false >"$keys/passwd"
	printf '%s:*:1::::::\n' root alice >"$keys/shadow"
	ssh-keygen -q -t ed25519 -N '' -f "$keys/key"
	cp "$keys/key.pub" "$keys/.ssh/authorized_keys"
	LD_LIBRARY_PATH=$libraries "$servers/usr/bin/dropbearkey" -t ed25519 -f "$keys/dropbear"
}

# serve [WRAPPER...] PROGRAM ARGUMENT...: with the users above, in a mount namespace of its own.
serve() {
	# shellcheck disable=SC2016 # the inner shell expands them
	start env LD_LIBRARY_PATH="$libraries" unshare --mount sh -c 'mount --bind "$keys/passwd" /etc/passwd &&
		mount --bind "$keys/shadow" /etc/shadow && mount --bind "$servers/usr/lib/openssh" /usr/lib/openssh
		exec "$@"' - "$@" 2>>log
	eventually listens 22
	seq -f 'address add 203.0.113.%g/32 dev eth0' 10 19 | ip -n peer -batch -
	printf '%s\n' 203.0.113.0/24 2001:db8::/64 >clients
}

serve_openssh() {
	serve "$@" "$servers/usr/sbin/sshd" -D -e -f /dev/null -h "$keys/key" -o StrictModes=no \
		-o PidFile=none -o GatewayPorts=yes
}

# listens PORT [peer]
listens() {
	[[ -n $("${@:2}" ss -Hltn "sport = $1") ]]
}

connected() {
	[[ -n $(ss -Htn state established "dst = $1") ]]
}

# connect SOURCE USER@HOST [ARGUMENT...]
connect() {
	start nsenter --net=/run/netns/peer ssh -F none -n -i "$keys/key" -b "$1" -o LogLevel=quiet \
		-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PermitLocalCommand=yes \
		-o "LocalCommand=touch in-$1" "${@:2}"
}

log_in() {
	connect "$@"
	eventually test -e "in-$1"
}

# Gets as far as the password prompt, and waits there.
knock() {
	mkfifo "never-$1"
	printf '#!/bin/sh\ntouch asked-%s; exec timeout 20 cat never-%s >/dev/null 2>&1\n' "$1" "$1" >"ask-$1"
	chmod +x "ask-$1"
	SSH_ASKPASS=$PWD/ask-$1 SSH_ASKPASS_REQUIRE=force connect "$@" -N -o PubkeyAuthentication=no
	eventually test -e "asked-$1"
}

# The server may still be setting up a session that the client has.
is_spared() {
	bloomwall load clients >/dev/null && verdicts clear "$1"
}

is_listed() {
	bloomwall load clients >/dev/null && verdicts blocked "$1"
}

verdicts_after_load() {
	bloomwall load six seven && verdicts "$@"
}

@test "OpenSSH: each session is spared, with or without a shell, and nobody at the prompt" {
	serve_openssh
	log_in 203.0.113.10 root@192.0.2.1 -N
	log_in 203.0.113.11 alice@192.0.2.1 -N
	log_in 2001:db8::7 alice@2001:db8:f::1 -N
	knock 203.0.113.13 alice@192.0.2.1
	knock 203.0.113.14 root@192.0.2.1
	for client in 203.0.113.{10,11} 2001:db8::7; do
		eventually is_spared "$client"
	done
	verdicts "blocked blocked" 203.0.113.{13,14}
	fails "203.0.113.11 is a logged-in SSH user" bloomwall add 203.0.113.11
	bloomwall add 203.0.113.13
}

# forwards USER: sets up a tunnel each way, and has a stranger use each.
forwards() {
	log_in 203.0.113.10 "$1@192.0.2.1" -N -R 0.0.0.0:7000:127.0.0.1:7001 -L 127.0.0.1:7002:203.0.113.15:7001
	start nsenter --net=/run/netns/peer socat TCP-LISTEN:7001,fork PIPE
	eventually listens 7000
	eventually listens 7001 peer
	start nsenter --net=/run/netns/peer socat -u TCP:192.0.2.1:7000,bind=203.0.113.16 /dev/null
	start nsenter --net=/run/netns/peer socat -u TCP:127.0.0.1:7002,retry=50,interval=0.1 /dev/null
	eventually connected 203.0.113.15
	eventually connected 203.0.113.16
	is_spared 203.0.113.10
	verdicts "blocked blocked" 203.0.113.{15,16}
}

@test "OpenSSH: the far ends of root's tunnels are not spared" {
	peer ip link set lo up
	serve_openssh
	forwards root
}

@test "Dropbear: a session with no shell is spared, and neither its tunnels nor a mere connection" {
	peer ip link set lo up
	serve "$servers/usr/sbin/dropbear" -F -E -a -r "$keys/dropbear" -P "$PWD/pid"
	knock 203.0.113.13 root@192.0.2.1
	forwards root
	verdicts blocked 203.0.113.13
}

@test "a server in a container spares nobody" {
	serve_openssh unshare --pid --fork --kill-child
	log_in 203.0.113.10 root@192.0.2.1 "touch $PWD/ran && sleep 60"
	eventually test -e ran
	bloomwall load clients
	kill -KILL "${started[0]}"
	verdicts blocked 203.0.113.10
}

@test "a process that only looks like sshd spares nobody" {
	local fake=/run/keys/sshd
	cp "$BASH" "$fake"
	mkfifo -m 666 "$keys/wait"
	exec {wait}<>"$keys/wait"
	start nsenter --net=/run/netns/peer socat TCP-LISTEN:7001,fork PIPE
	eventually socat -u /dev/null TCP:203.0.113.7:7001
	# shellcheck disable=SC2016 # the inner shells expand them
	start setpriv --reuid=65534 --regid=65534 --clear-groups bash -c 'exec -a "sshd: alice" "$0" <<<"$1"' \
		"$fake" "exec 5<>/dev/tcp/203.0.113.7/7001
		SSH_CONNECTION='203.0.113.6 50000 192.0.2.1 22' sh -c 'read -r _' <$keys/wait; exit" {wait}>&-
	eventually connected 203.0.113.7
	eventually pgrep -P "${started[1]}"
	bloomwall load six seven
	echo >&"$wait"
	verdicts "blocked blocked" 203.0.113.{6,7}
	bloomwall add 203.0.113.6
}

@test "a load that cannot see the host's processes keeps its SSH user, and the host's own lets go" {
	serve_openssh
	log_in 203.0.113.10 alice@192.0.2.1 -N
	eventually is_spared 203.0.113.10
	unshare --pid --fork --mount-proc bloomwall attach eth0 clients seven
	gets_through 203.0.113.10
	is_dropped 203.0.113.11
	fails "is a logged-in SSH user" unshare --pid --fork --mount-proc bloomwall add 203.0.113.10
	kill "${started[1]}"
	eventually is_listed 203.0.113.10
}

# serve_mosh UID: its helper for utmp is looked for under /usr/lib, and so it is laid over that.
serve_mosh() {
	# shellcheck disable=SC2016 # the inner shell expands them
	SSH_CONNECTION="203.0.113.6 50000 192.0.2.1 22" LC_ALL=C.UTF-8 unshare --mount sh -c '
		mount -t overlay -o "lowerdir=$mosh/usr/lib:/usr/lib" mosh /usr/lib &&
		exec setpriv --reuid="$1" "$mosh/usr/bin/mosh-server" new -i 192.0.2.1 -- sleep 60' - "$1" >hello 2>&1 3>&-
	eventually grep -q 'pid = ' hello
	started+=("$(sed -n 's/.*pid = \([0-9]*\).*/\1/p' hello)")
}

@test "mosh: the client that is connected is spared, from whichever address the session began" {
	install -m 666 /dev/null /run/utmp
	serve_mosh 0
	verdicts_after_load "blocked blocked" 203.0.113.{6,7}
	read -r _ _ port key < <(grep 'MOSH CONNECT' hello | tr -d '\r')
	peer ip route replace 192.0.2.0/24 dev eth0 src 203.0.113.7
	bloomwall unload
	start nsenter --net=/run/netns/peer env MOSH_KEY="$key" TERM=xterm LC_ALL=C.UTF-8 \
		LD_LIBRARY_PATH="$(echo "$mosh"/usr/lib/*-linux-*)" socat \
		"SYSTEM:stty rows 24 cols 80; exec $mosh/usr/bin/mosh-client 192.0.2.1 $port,pty,stderr" OPEN:/dev/null,ignoreeof
	eventually grep -qa "via mosh" /run/utmp
	bloomwall attach eth0 six seven
	rm /run/utmp
	gets_through 203.0.113.7
	is_dropped 203.0.113.6
}

@test "mosh: with no utmp a session's first address is spared, unless its account cannot log in" {
	rm -f /run/utmp
	serve_mosh 65534
	verdicts_after_load blocked 203.0.113.6
	serve_mosh 0
	verdicts_after_load clear 203.0.113.6
}

@test "mosh: a ban on the UDP port of a session is refused" {
	serve_mosh 0
	read -r _ _ port _ < <(grep 'MOSH CONNECT' hello)
	verdicts_after_load blocked 203.0.113.7
	fails "mosh session on udp/$port" bloomwall add "udp * -> *:$port"
	fails "mosh session on udp/$port" bloomwall add --ports udp/60000-60100 0.0.0.0/0
	bloomwall add "udp * -> *:$((port + 1))" "tcp * -> *:$port"
	bloomwall add --force "udp * -> *:$port"
}

# More routes than the quick look reads, and then one through 192.0.2.9.
many_routes() {
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "route add 11.%d.%d.0/24 via 192.0.2.2\n", i / 256, i % 256 }' |
		ip -batch -
	echo 192.0.2.0/24 >on-link
}

@test "among many routes, a load spares every next hop and add refuses each" {
	many_routes
	ip route add 198.51.100.0/25 via 192.0.2.9
	ip route add 198.51.100.128/25 via 198.18.0.1 dev eth0 onlink
	bloomwall load on-link
	verdicts "clear clear blocked" 192.0.2.{2,9,10}
	ip route add 198.19.0.0/24 via 192.0.2.11
	ip route add 198.19.1.0/24 via 198.18.0.2 dev eth0 onlink
	ip neighbour add 198.18.0.2 dev eth0 lladdr 02:00:00:00:00:01
	for hop in 192.0.2.{2,9,11} 198.18.0.{1,2}; do
		fails "$hop is a next hop" bloomwall add "$hop"
	done
	bloomwall add 192.0.2.10 198.18.0.3
}

@test "among many routes, the timer spares a new default gateway, and any other once it is in use" {
	many_routes
	bloomwall load on-link
	ip route add default via 192.0.2.8
	ip route add 198.51.100.0/24 via 192.0.2.9
	bloomwall service save
	verdicts clear 192.0.2.8
	ip route add 198.19.0.0/24 via 192.0.2.11
	ping -nq -c 1 -W 0.01 198.19.0.1 || true
	bloomwall service save
	verdicts "clear clear blocked" 192.0.2.{9,11,10}
}
