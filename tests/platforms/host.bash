# shellcheck shell=bash
# A server whose NIC, wan0, systemd-networkd sets up. The other NIC, peer0, plays the Internet, where
# host 7 is listed, 8 gets banned, and 9 is never blocked.
# shellcheck source=tests/vm/tap.sh
. tests/vm/tap.sh

PATH=/usr/sbin:/usr/bin
unset BLOOMWALL_STATE_DIR BLOOMWALL_CONFIG
# Let packages start and stop services, and spare the minutes that indexing man pages would take.
rm -f /usr/sbin/policy-rc.d /var/lib/man-db/auto-update

# plug_peer INTERFACE NETWORK
plug_peer() {
	[[ -e /run/netns/peer ]] || ip netns add peer
	ip link set "$1" netns peer
	printf '%s\n' "link set $1 mtu 9000 up" "address add $2."{7,8,9}"/24 dev $1" | ip -n peer -batch -
}

# ping_from SOURCE OPTION...
ping_from() {
	nsenter --net=/run/netns/peer ping -q -n -I "$@" "${1%.*}.1"
}

# passes SOURCE [OPTION...]
passes() {
	ping_from "$@" -c 1 -w 60
}

# drops SOURCE [OPTION...]. Host 9 goes first, so that the neighbours are known.
drops() {
	passes "${1%.*}.9" "${@:2}"
	expect '* 0 received*' ping_from "$@" -c 1 -W 1
}

attached_as() {
	bloomwall status | grep -E "^ +$1 +$2\$"
}

all_is_well() {
	expect '' systemctl list-units --failed --no-legend 'bloomwall*' && bloomwall status --check
}
