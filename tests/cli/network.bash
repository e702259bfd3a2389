# What the tests of real traffic share: eth0, whose other end is in the namespace "peer". Each test
# runs in a folder of its own, and starts with nothing loaded.
# shellcheck shell=bash disable=SC2154 # bats sets output and stderr

setup() {
	bats_require_minimum_version 1.5.0
	# shellcheck disable=SC2034 # the tests use it
	real_lists=$PWD/../shared/lists
	started=()
	cd "$BATS_TEST_TMPDIR" || return
	ip netns add peer
	ip link add eth0 type veth peer name eth0 netns peer
	ip -batch - <<-END
		address add 192.0.2.1/24 dev eth0
		address add 2001:db8:f::1/64 dev eth0 nodad
		link set eth0 up
		route add 203.0.113.0/24 dev eth0
		route add 2001:db8::/64 dev eth0
	END
	ip -n peer -batch - <<-END
		address add 203.0.113.6/32 dev eth0
		address add 203.0.113.7/32 dev eth0
		address add 2001:db8::6/128 dev eth0 nodad
		address add 2001:db8::7/128 dev eth0 nodad
		link set eth0 up
		route add 192.0.2.0/24 dev eth0
		route add 2001:db8:f::/64 dev eth0
	END
	printf '%s\n' 203.0.113.7 2001:db8::7 >seven
	printf '%s\n' 203.0.113.6 2001:db8::6 >six
}

teardown() {
	kill "${started[@]}" 2>/dev/null || true
	ip -o link | awk -F '[:@] *' '$2 != "lo" { print "link delete", $2 }' |
		ip -force -batch - 2>/dev/null || true
	ip netns delete peer
	bloomwall unload 2>/dev/null
}

# Runs a command until the end of the test.
start() {
	"$@" 3>&- &
	started+=($!)
}

peer() {
	nsenter --net=/run/netns/peer "$@"
}

# Retries a command for up to 20 seconds.
eventually() {
	local deadline=$((SECONDS + 20))
	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}

status_of() {
	bloomwall status --json | jq -rc "$1"
}

# status_is FILTER VALUE
status_is() {
	[[ $(status_of "$1") == "$2" ]]
}

# ping_from SOURCE SECONDS [OPTION...]
ping_from() {
	local target=192.0.2.1
	[[ $1 == *:* ]] && target=2001:db8:f::1
	peer ping -nq -c 1 -I "$1" -W "${@:2}" "$target" >/dev/null
}

gets_through() {
	ping_from "$1" 10 "${@:2}"
}

drops_since() {
	(($(status_of .dropped.packets) > $1))
}

is_dropped() {
	local before
	before=$(status_of .dropped.packets)
	! ping_from "$1" 0.05 "${@:2}" && eventually drops_since "$before"
}

# verdicts "blocked clear..." KEY...
verdicts() {
	[[ $(bloomwall test "${@:2}" | cut -f 2 | xargs) == "$1" ]]
}

# fails CAUSE COMMAND...
fails() {
	run -2 --separate-stderr "${@:2}"
	[[ $stderr == *"$1"* ]]
}

# The id of the XDP program on an interface, or "null".
program_on() {
	ip -json link show "$1" | jq '.[0].xdp.prog.id'
}
