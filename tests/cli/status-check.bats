#!/usr/bin/env bats
# The filter follows the host and outlasts its faults, and `status --check` tells when it cannot.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

teardown() {
	umount -q state || true
	bloomwall unload
	ip -o link | awk -F '[:@] *' '$2 != "lo" { print "link delete", $2 }' | ip -force -batch - 2>/dev/null || true
}

start_with() {
	echo 198.51.100.0/24 >a
	config "$@" "[list a]" "file = $PWD/a"
	bloomwall service start
}

appear() {
	ip link add "$1" type veth peer "peer-$1"
}

filtered() {
	shows '[.interfaces[] | select(.problem == null).name] | sort | join(" ")' "\"$*\""
}

@test "the timer attaches to an interface that is made again, or that a glob comes to match" {
	appear wan0
	start_with "interfaces = wan0 ppp*"
	bloomwall status --check
	ip link delete wan0
	unhealthy "interface wan0: there is no such interface"
	bloomwall metrics | grep -Fx 'bloomwall_interface_filtering{interface="wan0",mode="none"} 0'
	bloomwall service save
	appear wan0
	appear ppp7
	appear lan0
	unhealthy "interface ppp7: it is not attached"
	changes true service save
	filtered ppp7 wan0
	bloomwall status --check
}

@test "a glob passes over loopback, and over a bridge whose port it matches" {
	appear port0
	ip link add bridge0 type bridge
	ip link set port0 master bridge0
	start_with "interfaces = l* port* bridge*"
	filtered port0
	bloomwall status --check
}

@test "what was detached by hand, by a trial or by a stop stays so until the next start" {
	appear wan0
	start_with "interfaces = wan0"
	bloomwall detach wan0
	changes false service save
	unhealthy "detached by hand"
	bloomwall attach --try 1h wan0
	bloomwall confirm --undo
	changes false service save
	bloomwall service start
	filtered wan0
	bloomwall service stop
	changes false service save
	unhealthy "the service is stopped"
	bloomwall service start
	bloomwall status --check
}

@test "an interface that was attached by hand is missed until it is detached" {
	appear eth0.5
	bloomwall attach eth0.5 - <<<192.0.2.1
	ip link delete eth0.5
	unhealthy "interface eth0.5"
	run -0 bloomwall status
	said "NOT FILTERING"
	bloomwall detach eth0.5
	bloomwall status --check
}

@test "the timer spares a new gateway and resolver, and otherwise publishes nothing" {
	appear wan0
	ip address add 192.0.2.1/24 dev wan0
	ip link set wan0 up
	start_with
	ip route add 203.0.113.0/24 via 192.0.2.254
	changes false service save
	ip route add default via 198.51.100.254 dev wan0 onlink
	mkdir -p /run/systemd/resolve
	echo nameserver 198.51.100.53 >/run/systemd/resolve/resolv.conf
	unhealthy "address 198.51.100.254: it is a next hop"
	changes true service save
	rm /run/systemd/resolve/resolv.conf
	clear 198.51.100.{53,254}
	changes false service save
	shows .generation 1
	bloomwall update
	blocked 198.51.100.53
}

@test "after a mistake in the configuration, a boot uses the last that worked, and fails" {
	appear wan0
	start_with "interfaces = wan0"
	for mistake in "sed -i s/^file/flie/" rm; do
		$mistake bloomwall.conf
		reboot
		run -2 bloomwall service start
		said "using the last configuration that worked"
		filtered wan0
		blocked 198.51.100.1
		unhealthy "configuration: $BLOOMWALL_CONFIG"
	done
}

@test "on a full or read-only disk, saving brings no deleted ban or allowance back" {
	mkdir state
	for fault in "dd if=/dev/zero of=state/filler status=none" "mount -o remount,ro state"; do
		mount -t tmpfs -o size=256k state state
		start_with
		bloomwall add 192.0.2.1 192.0.2.2
		bloomwall allow 198.51.100.1
		bloomwall service save
		reboot
		rm state/default/entries/*
		$fault || true
		run bloomwall service start
		# More than the last block of the journal has room for.
		bloomwall add --note "$(printf '%1000s' .)" 192.0.2.{11..15}
		bloomwall del 192.0.2.1 198.51.100.1
		run -2 bloomwall service save
		clear 192.0.2.1
		blocked 192.0.2.2 198.51.100.1
		unhealthy "disk: cannot save the live bans"
		mount -o remount,rw,size=1m state
		bloomwall update
		bloomwall service save
		bloomwall status --check
		bloomwall unload
		umount state
	done
}

@test "after a reboot, unload removes the saved bans" {
	bloomwall add 192.0.2.1
	bloomwall service save
	reboot
	changes true unload
	start_with
	clear 192.0.2.1
}

@test "if the swap fails, attach leaves the interface and any earlier trial as they were" {
	cc -D_GNU_SOURCE -shared -fPIC -x c - -o refuse.so <<-END
		#include <dlfcn.h>
		#include <errno.h>
		#include <bpf/bpf.h>
		int bpf_map_update_elem(int fd, const void *key, const void *value, __u64 flags)
		{
			struct bpf_map_info info = { 0 };
			__u32 size = sizeof(info);

			bpf_obj_get_info_by_fd(fd, &info, &size);
			if (info.type == BPF_MAP_TYPE_PROG_ARRAY)
				return -(errno = ENOMEM);
			return ((typeof(bpf_map_update_elem) *)dlsym(RTLD_NEXT, __func__))(fd, key, value, flags);
		}
	END
	appear wan0
	appear wan1
	bloomwall attach wan1 a=<(echo 192.0.2.1)
	for earlier in null 1h; do
		[[ $earlier == null ]] || bloomwall attach --try 1h wan1
		run -2 env LD_PRELOAD="$PWD/refuse.so" bloomwall attach --try 2h wan0 a=<(echo 192.0.2.2)
		said "cannot swap"
		bloomwall service reconcile
		filtered wan1
		blocked 192.0.2.1
		shows 'if .trial_seconds_left then "\(.trial_seconds_left / 3600 | round)h" else "null" end' "\"$earlier\""
	done
}

@test "--check names each configured thing that is not in force, and the metric agrees" {
	unhealthy "nothing is loaded"
	echo 198.51.100.1 >allowed
	start_with "allow = $PWD/allowed"
	bloomwall metrics | grep -x 'bloomwall_healthy 1'
	for case in "echo 192.0.2.1 >>a:list a: it has changed since it was loaded" \
		"echo 192.0.2.1 >>allowed:allowlist: the configured one is not in force" \
		"echo inbound = yes >>bloomwall.conf:list a: it has changed" \
		"bloomwall load a:list a: it is not in force, as a load by hand" \
		"sed -i 1iapproximate=1e-9 bloomwall.conf:configuration: \`approximate\` has changed" \
		"sed -i s/list.a/list\ b/ bloomwall.conf:list a: it is in force, and no longer configured"; do
		eval "${case%%:*}"
		unhealthy "${case#*:}"
		bloomwall load
		bloomwall status --check --json | jq -e '. == {healthy: true, problems: []}'
	done
	bloomwall load a
	shows '[.configured[].in_force]' '[false]'
	bloomwall metrics | grep -Fx 'bloomwall_list_in_force{list="b"} 0'
}

@test "the manual's alert fires for each host that fails, has no page or a stale one, and no other" {
	# shellcheck disable=SC2016 # a fence, not a command
	sed -n '/^groups:/,/^```/{/^```/!p}' "$top/docs/monitoring.md" >rules.yml
	cat >test.yml <<-'END'
		rule_files: [rules.yml]
		tests:
		- interval: 1m
		  input_series:
		  - {series: 'up{job="node",instance="well"}', values: 1x60}
		  - {series: 'up{job="node",instance="failing"}', values: 1x60}
		  - {series: 'up{job="node",instance="silent"}', values: 1x60}
		  - {series: 'up{job="node",instance="stale"}', values: 1x60}
		  - {series: 'bloomwall_healthy{job="node",instance="well"}', values: 1x60}
		  - {series: 'bloomwall_healthy{job="node",instance="failing"}', values: 0x60}
		  - {series: 'bloomwall_healthy{job="node",instance="stale"}', values: 1x60}
		  - {series: 'bloomwall_page_timestamp_seconds{job="node",instance="well"}', values: 0+60x60}
		  - {series: 'bloomwall_page_timestamp_seconds{job="node",instance="failing"}', values: 0+60x60}
		  - {series: 'bloomwall_page_timestamp_seconds{job="node",instance="stale"}', values: 0x60}
		  alert_rule_test:
		  - eval_time: 50m
		    alertname: BloomwallUnhealthy
		    exp_alerts:
		    - exp_labels: {job: node, instance: failing}
		    - exp_labels: {job: node, instance: silent}
		    - exp_labels: {job: node, instance: stale}
	END
	promtool test rules test.yml
	start_with
	bloomwall metrics | grep -x "bloomwall_page_timestamp_seconds $((EPOCHSECONDS / 1000000))......"
}
