#!/usr/bin/env bats
# The steps of the service, with packets on a veth pair.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

setup_file() {
	make_wire
}

two_files() {
	echo 198.51.100.7 >a
	echo 203.0.113.1 >b
	config "interfaces = wire0" "$@" "[list a]" "file = $PWD/a" "[list b]" "file = $PWD/b"
}

dropping() {
	bloomwall status --json | jq -e '.dropped.packets > 0'
}

program() {
	ip -j link show wire0 | jq '.[0].xdp.prog.id'
}

@test "start filters and stop detaches" {
	two_files
	bloomwall service start
	pings 8
	run -1 pings 7
	bloomwall service stop
	pings 7
}

@test "one unreadable list fails start, and the others filter" {
	two_files
	rm b
	run -2 bloomwall service start
	said "b is left out"
	run -1 pings 7
	shows '.configured[1].failure' "\"cannot read $PWD/b: No such file or directory\""
}

@test "on a restart, a list that is missing or damaged stays as it is in force" {
	two_files
	bloomwall service start
	echo 198.51.100.8 >a
	for damage in "truncate -s 0" rm; do
		$damage b
		run -2 bloomwall service start
		blocked 203.0.113.1 198.51.100.8
	done
}

@test "lists never load without their allowlist" {
	two_files "allow = $PWD/allowed"
	run -2 bloomwall service start
	pings 7
	echo 198.51.100.7 >allowed
	bloomwall service start
	reboot
	echo rubbish >allowed
	run -2 bloomwall service start
	pings 7
	blocked 203.0.113.1
}

@test "a restart swaps the program, and no listed packet gets through" {
	two_files
	bloomwall service start
	before=$(program)
	nsenter --net=/run/netns/peer ping -qn -i 0.002 -w 30 -I 198.51.100.7 198.51.100.1 >ping.log 3>&- &
	eventually dropping
	for _ in 1 2 3; do
		bloomwall service start
	done
	kill -INT $!
	wait $! || true
	grep ' 0 received' ping.log
	[[ $(program) != "$before" ]]
}

@test "a restart keeps lists that were loaded by hand or are on trial" {
	two_files
	echo 192.0.2.1 | bloomwall load -
	bloomwall service start
	blocked 192.0.2.1
	bloomwall load --try 1m
	echo 192.0.2.2 >b
	bloomwall service start
	clear 192.0.2.2
	shows '[.trial_seconds_left > 0, .interfaces[].name]' '[true,"wire0"]'
}

@test "at boot the last gateway is spared, and a late interface waits until online" {
	echo 198.51.100.0/24 >a
	config "interfaces = late0" "[list a]" "file = $PWD/a"
	ip route add 192.0.2.0/24 via 198.51.100.9
	run -2 bloomwall service start
	ip route del 192.0.2.0/24
	reboot
	run -0 unshare --net bloomwall service start
	said "late0 is not there yet"
	clear 198.51.100.9
	ip link add late0 type veth peer late1
	bloomwall service online
	blocked 198.51.100.9
	shows '[.interfaces[].name]' '["late0"]'
}

@test "systemd-analyze finds no fault in the units" {
	cp "$top"/packaging/systemd/* .
	sed -i "s|/usr/sbin/bloomwall|$BUILD/bloomwall|" ./*.service
	run -0 systemd-analyze verify --man=no ./*[^@].service ./*.timer ./*.socket bloomwall-interface@2.service
	[[ -z $output ]]
}
