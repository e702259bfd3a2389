# Test hosts: host N is a network namespace at 10.0.N.2, with a filter of its own on its eth0.
# The test's namespace is their gateway, and holds the addresses that they are to ban.
# shellcheck shell=bash

offender=198.51.100.7
innocent=198.51.100.20

# on N COMMAND...
on() {
	BLOOMWALL_PIN_DIR=/sys/fs/bpf/host$1 nsenter --net="/run/netns/host$1" "${@:2}"
}

make_host() {
	ip netns add "host$1"
	ip -batch - <<-END
		link add to$1 up type veth peer name eth0 netns host$1
		address add 10.0.$1.1/24 dev to$1
		address replace $offender dev lo
		address replace $innocent dev lo
	END
	ip -n "host$1" -batch - <<-END
		link set lo up
		link set eth0 up
		address add 10.0.$1.2/24 dev eth0
		route add default via 10.0.$1.1
	END
}

# start_on N COMMAND...: a daemon, which stop_daemons ends.
start_on() {
	BLOOMWALL_PIN_DIR=/sys/fs/bpf/host$1 start nsenter --net="/run/netns/host$1" "${@:2}"
}

start() {
	"$@" >>"$BATS_FILE_TMPDIR/daemons.log" 2>&1 3>&- &
	echo $! >>"$BATS_FILE_TMPDIR/daemons"
}

stop_daemons() {
	xargs kill -KILL <"$BATS_FILE_TMPDIR/daemons"
}

# reaches N SOURCE
reaches() {
	ping -q -n -c 1 -W 0.3 -I "$2" "10.0.$1.2" >/dev/null
}

# drops N: the offender, and only that.
drops() {
	reaches "$1" $innocent && ! reaches "$1" $offender
}

eventually() {
	local deadline=$((SECONDS + 20))
	until "$@"; do
		if ((SECONDS > deadline)); then
			tail -n 12 "$BATS_FILE_TMPDIR/daemons.log"
			return 1
		fi
		sleep 0.1
	done
}

# bans_match N GLOB
bans_match() {
	# shellcheck disable=SC2053
	[[ $(on "$1" bloomwall bans) == $2 ]]
}

listens() {
	[[ $(ss -Hltn) == *":$1 "* ]]
}
