#!/usr/bin/env bats
# Only the operator changes the policy: trials, timers and reboots, taken together.
# shellcheck disable=SC2154 # feeds.bash sets www and http
# shellcheck disable=SC2030,SC2031 # each test has its own counters

load operations
load loopback

# The file "a" lists 203.0.113.0/24, of which the allow file frees .1. Arguments are further lines.
start() {
	rm -f "$www"/*
	echo 203.0.113.0/24 >a
	echo 203.0.113.1 >allowed
	echo 192.0.2.1 >b
	configure "$@"
	bloomwall update
}

configure() {
	config "allow = $PWD/allowed" "[list a]" "file = $PWD/a" "[list b]" "file = $PWD/b" "$@"
}

# As the timer, two hours later than it last ran.
timer() {
	ahead=$((${ahead-0} + 7200))
	LD_PRELOAD=$BUILD/tests/cli/clock_ahead.so CLOCK_AHEAD=$ahead bloomwall update --due
}

try_and_undo() {
	bloomwall load --try 1h
	bloomwall confirm --undo
}

@test "the check passes after a trial by hand of a configured list's own entries" {
	start
	bloomwall load --try 1h b
	bloomwall confirm --undo
	bloomwall status --check
	echo 192.0.2.2 >b
	run -1 bloomwall status --check
	[[ $output == *"list b: it has changed"* ]]
}

@test "with the last allow key gone, the check fails until load takes its files away" {
	start
	config "[list a]" "file = $PWD/a"
	reboot_and_start
	bloomwall update
	run -1 bloomwall test 203.0.113.1
	run -1 bloomwall status --check
	[[ $output == *"keys are gone"* ]]
	bloomwall load
	bloomwall test 203.0.113.1
	bloomwall status --check
	bloomwall load --allow allowed
	bloomwall load
	run -1 bloomwall test 203.0.113.1
	bloomwall status --check
}

@test "after a trial that was undone, every reboot brings the confirmed lists and allowances back" {
	start
	echo 192.0.2.2 >b
	printf '%s\n' 203.0.113.{1,2} >allowed
	bloomwall load --try 1h
	bloomwall confirm
	configure "invert = yes"
	echo 203.0.113.3 >allowed
	try_and_undo
	for _ in 1 2 3; do
		run -2 reboot_and_start
		said "tried and not confirmed"
		blocked 203.0.113.3 192.0.2.2
		clear 203.0.113.{1,2} 45.0.0.1
	done
}

@test "a wider choice of a feed's rows that was undone leaves the confirmed one working" {
	table() {
		printf '%s\n' network,country 45.0.0.0/16,DE 64.0.0.0/3,US "$@" >"$www/c"
	}
	start
	table
	configure "[list c]" "url = $http/c" "country = DE"
	bloomwall update
	configure "[list c]" "url = $http/c" "country = DE,US" "max-coverage = 20%"
	try_and_undo
	table 45.1.0.0/16,DE
	timer
	run -2 reboot_and_start
	blocked 45.1.0.1
	clear 64.0.0.1
	configure "[list c]" "url = $http/c" "country = DE"
	reboot_and_start
	bloomwall status --check
}

@test "an edit that was tried stays out although another list changes, or it only adds a feed" {
	start
	echo 45.0.0.1 >"$www/c"
	for edit in "invert = yes" $'[list c]\n'"url = $http/c"; do
		configure "$edit"
		try_and_undo
		echo "198.51.100.$((++round))" >>a
		timer
		run -2 bloomwall update
		run -2 reboot_and_start
		timer
		blocked "198.51.100.$round"
		clear 45.0.0.1
	done
	[[ ! -e $www/log ]]
}

@test "a file that was tried stays out although another of its directory, or another allow file, changes" {
	mkdir d conf.d
	echo 45.0.0.1 | tee d/tried >d/other
	echo 203.0.113.2 >friends
	echo "allow = $PWD/friends" >conf.d/friends.conf
	start "[list d]" "file = $PWD/d"
	echo 45.0.0.2 >d/tried
	echo 203.0.113.3 >allowed
	try_and_undo
	echo 45.0.0.3 >>d/other
	echo 203.0.113.4 >>friends
	run -2 timer
	run -2 reboot_and_start
	clear 45.0.0.2 203.0.113.1
	echo 45.0.0.4 >d/tried
	echo 203.0.113.1 >allowed
	timer
	blocked 45.0.0.{3,4}
	clear 203.0.113.4
}

@test "no rollback makes a trial last that nobody has confirmed" {
	start
	echo 45.0.0.1 >>b
	bloomwall load --try 1h
	echo 45.0.0.2 >>b
	bloomwall load --try 1h
	bloomwall rollback
	clear 45.0.0.{1,2}
	bloomwall load
	configure "ports = tcp/22"
	bloomwall load --try 1h
	bloomwall rollback 1 --only a --try 1h
	run -0 bloomwall limit ping --traffic icmp --rate 1/s
	said "joins the trial"
	run -2 reboot_and_start
	blocked 192.0.2.1
}

@test "an interface that a trial adds is filtered during it, and not after" {
	ip link add wan0 type veth peer wan1
	start
	sed -i '1i interfaces = wan0' bloomwall.conf
	bloomwall service start
	sed -i '1s/$/ wan1/' bloomwall.conf
	bloomwall service save
	shows '[.interfaces[].name]' '["wan0"]'
	bloomwall load --try 1h
	shows '[.interfaces[].name] | sort' '["wan0","wan1"]'
	bloomwall confirm --undo
	bloomwall service save
	shows '[.interfaces[].name]' '["wan0"]'
	run -2 reboot_and_start
	shows '[.interfaces[].name]' '["wan0"]'
	ip link delete wan0
}

@test "the timer applies no edit, and status says that one waits" {
	start
	configure "invert = yes"
	timer
	clear 45.0.0.1
	unhealthy "list b: it has changed since it was loaded"
	configure
	sed -i '1i history = 7d' bloomwall.conf
	unhealthy "has changed since it was loaded; \`bloomwall update\` applies it"
}

@test "a trial that is killed at any step gets into force by no timer and no boot" {
	start
	for call in flock:{2,3} /^rename:2 bpf:60; do
		configure "invert = yes" "ports = tcp/1-$((++round))"
		run ! strace -qq -o /dev/null -e "inject=${call%:*}:signal=KILL:when=${call#*:}" \
			bloomwall load --try 1h
		timer
		run -2 reboot_and_start
		clear 'tcp 45.0.0.1:1 -> 192.0.2.9:1'
	done
}

@test "a load by hand keeps a configured list's last good version for the next boot" {
	start
	for command in "load x=-" "load --only b=-"; do
		# shellcheck disable=SC2086 # several words
		bloomwall $command <<<45.0.0.1
		rm -f b
		run -2 reboot_and_start
		blocked 192.0.2.1
		clear 45.0.0.1
	done
}

@test "without the service, the first change after a reboot brings back the bans and the configured lists" {
	start
	bloomwall add 45.0.0.2
	bloomwall allow 203.0.113.2
	for command in update "rollback 1"; do
		bloomwall load x=- <<<45.0.0.1
		reboot
		# shellcheck disable=SC2086 # several words
		bloomwall $command
		blocked 192.0.2.1 45.0.0.2
		clear 45.0.0.1 203.0.113.2
	done
}

@test "the check fails while lists by hand are not back after a reboot, or could not come back" {
	config "history = 7d"
	bloomwall service start
	bloomwall load x=- <<<45.0.0.1
	reboot
	bloomwall add 45.0.0.2
	unhealthy "the lists from before the reboot are not in force"
	bloomwall service start
	rm state/default/entries/*
	unhealthy "list x: its entries are no longer on record"
	reboot_and_start
	unhealthy "list x: its entries are no longer on record"
	bloomwall load x=- <<<45.0.0.1
	bloomwall status --check
	truncate -s 40 state/default/generations/*
	run -2 reboot_and_start
	said "the record of the confirmed generation is lost"
}

@test "no timer undoes an unload on a read-only disk" {
	start
	mount --bind -o ro state state
	run -2 bloomwall unload
	run timer
	umount state
	unhealthy "nothing is loaded"
}

@test "an empty, dangling or renamed configuration file costs no list and no copy" {
	start
	mkdir conf.d
	echo 45.0.0.1 >"$www/c"
	printf '%s\n' "[list c]" "url = $http/c" >conf.d/c.conf
	bloomwall update
	mv conf.d/c.conf away
	timer
	unhealthy "list c: it is in force, and no longer configured"
	: >bloomwall.conf
	timer
	unhealthy "has nothing in it"
	run -2 bloomwall check --config bloomwall.conf
	run -2 bloomwall update
	run -2 reboot_and_start
	mv away conf.d/c.conf
	run -2 reboot_and_start
	said "bloomwall.conf has nothing in it"
	ln -sf gone bloomwall.conf
	run -2 reboot_and_start
	blocked 45.0.0.1 192.0.2.1
	[[ -e state/default/feeds/c/list ]]
}

@test "a slow update undoes no load that came after it, and no timer undoes unload" {
	start
	echo 45.0.0.1 >"$www/c"
	echo stall >"$www/c.fault"
	configure "[list c]" "url = $http/c" "timeout = 1h"
	bloomwall update >said 2>&1 3>&- &
	eventually grep -qs ' /c$' "$www/log"
	configure "ports = tcp/22"
	bloomwall load
	pkill -KILL -P "$(pgrep -P $!)"
	wait $! || true
	grep "changed during this update" said
	clear 192.0.2.1
	bloomwall unload
	timer
	bloomwall service save
	unhealthy "nothing is loaded"
}

@test "an idle timer writes nothing" {
	start
	bloomwall service save
	find state -printf '%p %i %T@\n' >before
	bloomwall update --due
	bloomwall service save
	find state -printf '%p %i %T@\n' | diff before -
}

@test "only the operator empties an allowlist, or takes most of it away" {
	start
	seq -f 203.0.113.%g 11 25 >"$www/c"
	configure "[list c]" "url = $http/c" "allowlist = yes"
	bloomwall update
	: >allowed
	echo 203.0.113.11 >"$www/c"
	run -2 timer
	said "is now empty"
	said "from 15 to 1"
	run -2 reboot_and_start
	clear 203.0.113.{1,25}
	unhealthy allowlist
	run -2 bloomwall update
	blocked 203.0.113.1
	clear 203.0.113.25
	bloomwall update --force=c
	blocked 203.0.113.25
}

@test "an allowlist's losses add up, until the operator accepts them" {
	start
	configure "[list c]" "url = $http/c" "allowlist = yes"
	seq -f 203.0.113.%g 11 26 >"$www/c"
	bloomwall update
	seq -f 203.0.113.%g 11 18 >"$www/c"
	timer
	reboot_and_start
	seq -f 203.0.113.%g 11 14 >"$www/c"
	run -2 timer
	said "from 16 to 4"
	clear 203.0.113.18
	bloomwall update --force=c
	seq -f 203.0.113.%g 11 12 >"$www/c"
	timer
	blocked 203.0.113.13
}

@test "what was tried on a full disk stays out at a boot that finds it still full, and after it" {
	mkdir state
	mount -t tmpfs -o size=1m state state
	start
	dd if=/dev/zero of=state/filler status=none || true
	echo 192.0.2.2 >b
	configure "[list c]" "file = $PWD/c"
	echo 192.0.2.3 >c
	try_and_undo
	run -2 reboot_and_start
	unhealthy "not confirmed"
	said "disk: cannot write"
	rm state/filler
	run -2 timer
	run -2 reboot_and_start
	blocked 192.0.2.1
	clear 192.0.2.{2,3}
	bloomwall load
	blocked 192.0.2.{2,3}
	umount -l state
}

@test "after a boot that found the confirmed generation damaged, the check fails until a load" {
	for file in generations/1 confirmed; do
		start
		echo rubbish >"state/default/$file"
		run -2 reboot_and_start
		blocked 192.0.2.1
		timer
		bloomwall service start
		unhealthy "the confirmed generation is lost"
		bloomwall load
		bloomwall status --check
	done
}

@test "the allowlist outlasts a boot whose configuration has lost its allow key" {
	start
	sed -i /^allow/d bloomwall.conf
	reboot_and_start
	clear 203.0.113.1
}

@test "beside lists by hand the allow files are refreshed, unless --allow took their place" {
	start
	config "allow = $PWD/allowed"
	bloomwall update
	bloomwall load a
	echo 203.0.113.2 >>allowed
	timer
	clear 203.0.113.2
	bloomwall status --check
	bloomwall load --allow - a <<<203.0.113.3
	reboot_and_start
	clear 203.0.113.3
	blocked 203.0.113.2
}

@test "no blocklist loads before an allowlist section has worked, and those in force go on" {
	rm -f "$www"/*
	echo 203.0.113.0/24 | tee a >b
	config "[list a]" "file = $PWD/a" "[list c]" "url = $http/c" "allowlist = yes"
	for command in load "service start" update; do
		# shellcheck disable=SC2086 # several words
		run -2 bloomwall $command
		said "the allowlist c has never loaded"
		run ! bloomwall test 203.0.113.2
	done
	echo 203.0.113.1 >"$www/c"
	timer
	blocked 203.0.113.2
	clear 203.0.113.1
	printf '%s\n' "[list b]" "file = $PWD/b" "[list d]" "url = $http/d" "allowlist = yes" >>bloomwall.conf
	echo 45.0.0.1 >>a
	run -2 bloomwall update
	shows '[.lists[].name]' '["a","c"]'
	blocked 45.0.0.1
}

@test "no new limit loads before an allowlist section has worked, and those in force go on" {
	start "[limit web]" "traffic = syn" "rate = 100/s"
	configure "[limit web]" "traffic = syn" "rate = 0" "[limit dns]" "traffic = udp" "rate = 0" \
		"[list c]" "url = $http/c" "allowlist = yes"
	run -2 bloomwall update
	run -2 reboot_and_start
	shows '[.limits[].name]' '["web"]'
	bloomwall status | grep rate=100/s
	echo 45.0.0.1 >"$www/c"
	timer
	unhealthy "limit dns: it is not in force as configured"
	bloomwall load
	bloomwall status --check
}

@test "--only keeps a configured list's settings, unless an option replaces one" {
	start "invert = yes" "ports = tcp/22" "[list c]" "file = $PWD/allowed" "allowlist = yes"
	bloomwall load --only b=- <<<192.0.2.2
	bloomwall load --only c=- <<<203.0.113.2
	clear 'tcp 192.0.2.2:1 -> 45.0.0.1:22' 'tcp 192.0.2.1:1 -> 45.0.0.1:80' 203.0.113.2
	blocked 'tcp 192.0.2.1:1 -> 45.0.0.1:22'
	bloomwall load --only --ports tcp/80 b=- <<<192.0.2.2
	clear 'tcp 192.0.2.1:1 -> 45.0.0.1:22' 'tcp 192.0.2.2:1 -> 45.0.0.1:80'
	blocked 'tcp 192.0.2.1:1 -> 45.0.0.1:80'
	configure "[list not-loaded]" "file = $PWD/allowed" "allowlist = yes"
	bloomwall load --only not-loaded=- <<<203.0.113.3
	clear 203.0.113.3
}

@test "each pin directory has one state folder of its own, however it is spelled" {
	for directory in /sys/fs/bpf/{a-b,a/b,/a/b/,xdp/globals/}; do
		BLOOMWALL_PIN_DIR=$directory bloomwall load - <<<192.0.2.1
	done
	[[ $(cd state && echo *) == "default sys-fs-bpf-a%2db sys-fs-bpf-a-b" ]]
	rm -r /sys/fs/bpf/a{,-b}
}

@test "random edits, trials, rollbacks, timers, faults and reboots leave what the operator asked for" {
	"$BATS_TEST_DIRNAME/operator-model" 1 80
}
