# What the tests of the configuration, the service and the reports share.
# shellcheck shell=bash disable=SC2154 # bats sets status, output and stderr

setup() {
	bats_require_minimum_version 1.5.0
	# shellcheck disable=SC2034 # the tests use it
	top=$PWD
	cd "$BATS_TEST_TMPDIR" || return
	export BLOOMWALL_CONFIG=$PWD/bloomwall.conf BLOOMWALL_STATE_DIR=$PWD/state
}

teardown() {
	bloomwall unload
}

config() {
	printf '%s\n' "$@" >"$BLOOMWALL_CONFIG"
}

blocked() {
	local key
	for key; do
		run -0 bloomwall test "$key"
	done
}

clear() {
	local key
	for key; do
		run -1 bloomwall test "$key"
	done
}

said() {
	[[ $output == *"$1"* ]]
}

# shows FILTER JSON: a part of the status.
shows() {
	run -0 jq -c "$1" <(bloomwall status --json)
	[[ $output == "$2" ]]
}

# Retries a command for up to ten seconds.
eventually() {
	for _ in {1..500}; do
		"$@" && return
		sleep 0.02
	done
	return 1
}

# This host is 198.51.100.1 on wire0. Its peer has .7, .8 and .9, and both have 2001:db8:: ones.
make_wire() {
	ip netns add peer
	ip link add wire0 up type veth peer wire1 netns peer
	ip address add 198.51.100.1/24 dev wire0
	ip address add 2001:db8::1/64 dev wire0 nodad
	printf '%s\n' "link set wire1 up" "address add 198.51.100."{7,8,9}"/24 dev wire1" \
		"address add 2001:db8::7/64 dev wire1 nodad" | ip -n peer -batch -
	peer ping -qn -c 1 -W 5 198.51.100.1
}

peer() {
	nsenter --net=/run/netns/peer "$@"
}

# pings HOST [COUNT [INTERVAL]]: succeeds if any is answered.
pings() {
	peer ping -qn -c "${2-1}" -i "${3-0.002}" -W 0.2 -I "198.51.100.$1" 198.51.100.1
}

# The kernel forgets everything, and the disk stays as it is.
reboot() {
	BLOOMWALL_STATE_DIR=$PWD/elsewhere bloomwall unload
}

reboot_and_start() {
	reboot
	bloomwall service start
}

# changes true|false ARGUMENT...
changes() {
	run -0 --separate-stderr bloomwall "${@:2}" --json
	jq -se "map(.changed) == [$1]" <<<"$output"
}

# unhealthy LINE: `status --check` fails with it, and the metric agrees.
unhealthy() {
	run -1 bloomwall status --check || return
	said "$1" && bloomwall metrics 2>/dev/null | grep -x 'bloomwall_healthy 0'
}

promtool() {
	"$top/tests/support/promtool" "$@"
}
