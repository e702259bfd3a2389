#!/usr/bin/env bats
# The state directories that Bloomwall 0.1 and 0.2 left, at a boot where no source reads any more.
#
# Each has the files "local" and "ssh", an allow file, a feed of 200 hosts and 45.0.0.0/11, and a
# ban. That of 0.2 took a second /11 after that coverage was accepted.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

unpack() {
	tar -xzf "$top/tests/cli/stored/state-$1.tar.gz"
}

@test "both come back with their lists, settings, lines, allowlist, feed and bans" {
	for release in 0.1 0.2; do
		unpack $release
		run -2 bloomwall service start
		blocked 192.0.2.2 2001:db8::1 203.0.113.200 198.51.100.9 'tcp 198.51.100.1:1 -> 45.200.0.1:22'
		clear 192.0.2.1 198.51.100.1
		run -0 bloomwall why 192.0.2.2
		said /run/stored/local:1
		[[ $(cd state/default && echo *) == "bans confirmed entries feeds generations" ]]
		run -2 reboot_and_start
		blocked 192.0.2.2
		bloomwall unload
		rm -r state
	done
}

@test "the coverage that 0.2 accepted still binds a feed" {
	unpack 0.2
	echo 45.64.0.0/10 >>state/default/feeds/feed/list
	run -2 bloomwall service start
	said "list feed newly covers"
	blocked 45.32.0.1
	clear 45.64.0.1
}

@test "what 0.2 had tried and not confirmed stays out" {
	unpack 0.2
	echo 12345678 >state/default/tried
	echo 45.200.0.1 >extra
	printf '%s\n' "[list extra]" "file = $PWD/extra" >>bloomwall.conf
	run -2 bloomwall service start
	said "tried and not confirmed"
	blocked 192.0.2.2
	clear 45.200.0.1
}

@test "the folder of a pin directory with a dash in its name is found under its old name" {
	unpack 0.2
	mv state/default state/sys-fs-bpf-a-b
	export BLOOMWALL_PIN_DIR=/sys/fs/bpf/a-b
	run -2 bloomwall service start
	blocked 192.0.2.2 198.51.100.9
}
