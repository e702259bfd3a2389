#!/usr/bin/env bats
# `log`, `diff`, `rollback`, and how long the generations are kept.
# shellcheck disable=SC2154 # feeds.bash sets www and http

load operations
load loopback

teardown() {
	umount -ql state || true
	bloomwall unload
}

# days_later DAYS ARGUMENT...
days_later() {
	LD_PRELOAD=$BUILD/tests/cli/clock_ahead.so CLOCK_AHEAD=$(($1 * 86400)) bloomwall "${@:2}"
}

# The feed "a" has 200 hosts that stay and one that gives its version. Arguments go above it.
start() {
	echo 192.0.2.1 >b
	config "$@" "[list a]" "url = $http/a?token=s3cr3t" "[list b]" "file = $PWD/b"
	publish 1 "${since-0}"
}

publish() {
	{ seq -f 203.0.113.%g 200 && echo "45.0.0.$1"; } >"$www/a"
	days_later "${2-0}" update
}

# answer FILTER JSON ARGUMENT...
answer() {
	run -0 jq -c "$1" <(bloomwall "${@:3}" --json)
	[[ $output == "$2" ]]
}

@test "log tells who changed what, bans among the generations, and shows no secret" {
	since=-2 start
	SUDO_USER=alice bloomwall add --owner ids --note "a scan" 198.51.100.{1..12}
	echo ports = tcp/22 >>bloomwall.conf
	publish 2 2
	answer '[.events[0, 1, -1].generation]' '[2,null,1]' log
	answer '.events[0] | [.command, .settings_added, .lists[].name]' '["update",["[list b] ports=tcp/22"],"a"]' log
	run -0 bloomwall log
	said "alice: add"
	said "owner ids, note: a scan"
	said "and 2 more"
	[[ $output != *s3cr3t* ]]
	run -0 bloomwall log --since 1d
	[[ $output == *"generation 2"*alice* && $output != *"generation 1"* ]]
}

@test "log ADDRESS and why follow an address through packed versions, and ended bans" {
	since=-7 start
	for version in 2 3 2 4 5; do
		publish $version $((++day - 7))
	done
	echo 45.0.0.0/30 >>b
	days_later -1 update
	bloomwall add 45.0.0.2
	bloomwall del 45.0.0.2
	answer '[.events[] | [.kind, .generation // .removed, .list]]' \
		'[["ban",true,null],["ban",false,null],["entered",7,"b"],["left",5,"a"],["entered",4,"a"],["left",3,"a"],["entered",2,"a"]]' \
		log 45.0.0.2
	answer '[.events[] | [.kind, .generation]]' '[["entered",1]]' log 203.0.113.128/25
	answer '.lists[0].since[:10]' "\"$(date -ud "@$(($(stat -c %Y state/default/generations/6) - 2 * 86400))" +%F)\"" why 45.0.0.5
}

@test "diff gives the entries and settings between any two generations" {
	start
	publish 2
	publish 3
	echo inbound = yes >>bloomwall.conf
	publish 4
	run -0 bloomwall diff
	[[ $output == $'generation 3 to 4\nsettings:\n  + [list b] inbound=yes\nlist a: 1 added, 1 removed\n  + 45.0.0.4\n  - 45.0.0.3' ]]
	answer '[.lists[] | .added, .removed]' '[["45.0.0.1"],["45.0.0.2"]]' diff 2 1
	answer '[.to, .lists[0].removed]' '[4,["45.0.0.1"]]' diff 1
	run -2 bloomwall diff 9
	said "generation 9 is not on record"
}

@test "a rollback outlasts timers and reboots, and status says so until the list is named" {
	start
	publish 2
	publish 3
	publish 4
	bloomwall rollback 1
	echo 192.0.2.2 >b
	days_later 1 update --due
	publish 5
	reboot_and_start
	blocked 45.0.0.1 203.0.113.200 192.0.2.2
	clear 45.0.0.{4,5}
	unhealthy "list a: it was rolled back"
	bloomwall update a
	blocked 45.0.0.5
	bloomwall status --check
}

@test "rollback --only puts one list back as it was before its own last change" {
	start
	publish 2
	echo 192.0.2.2 >b
	bloomwall update
	bloomwall rollback --only a
	blocked 45.0.0.1 192.0.2.2
	shows '[.lists[].name]' '["a","b"]'
	bloomwall load
	blocked 45.0.0.2
	run -2 bloomwall rollback --only c
	said "has no list c"
}

@test "a configuration that was rolled back comes back with no update and no boot" {
	start
	printf '%s\n' "[list c]" "file = $PWD/c" >>bloomwall.conf
	echo 45.1.0.1 >c
	bloomwall update
	bloomwall rollback
	run -2 bloomwall update
	run -2 reboot_and_start
	clear 45.1.0.1
	unhealthy "was rolled back"
	bloomwall load
	blocked 45.1.0.1
}

@test "lists by hand, their allowlist and a filter file all roll back, also on trial" {
	echo 192.0.2.0/24 >a
	echo 192.0.2.1 >allowed
	echo 45.0.0.1 >b
	bloomwall build b -o filter
	bloomwall load --allow allowed --ports tcp/22 a
	bloomwall load --allow /dev/null filter
	rm a allowed filter
	bloomwall rollback
	blocked 'tcp 192.0.2.2:1 -> 45.0.0.9:22'
	clear 'tcp 192.0.2.1:1 -> 45.0.0.9:22' 192.0.2.2 45.0.0.1
	bloomwall rollback --try 1h 2
	blocked 45.0.0.1
	bloomwall confirm --undo
	clear 45.0.0.1
}

@test "history says how long generations are kept, and 0 keeps what a boot or a trial needs" {
	start "history = 3d"
	for day in 2 4 6 8; do
		publish $day $day
	done
	[[ $(cd state/default/generations && echo *) == "3 4 5" ]]
	answer '[.events[].kind]' '["held"]' log 203.0.113.1
	bloomwall rollback 3
	blocked 45.0.0.4
	sed -i s/3d/0/ bloomwall.conf
	bloomwall load
	echo 192.0.2.2 >b
	bloomwall load --try 1h
	[[ $(cd state/default/generations && echo *) == "7 8" && $(find state/default/entries -type f | wc -l) == 3 ]]
	bloomwall confirm --undo
	blocked 192.0.2.1 45.0.0.8
}

@test "a clock that jumps by more than the history, and back, costs no generation" {
	start
	publish 2
	publish 3
	days_later 400 update --due
	publish 4 400
	publish 5 401
	publish 6
	bloomwall rollback 1
	blocked 45.0.0.1
}

@test "the history takes at most a tenth of a small disk, and what is left of it works" {
	mkdir state
	mount -t tmpfs -o size=2m state state
	for round in {1..12}; do
		awk -v n="$round" 'BEGIN { for (i = 0; i < 5000; i++) printf "45.%d.%d.%d\n", n, i / 256, i % 256 }' |
			bloomwall load a=-
		(($(du -sk state | cut -f 1) <= 205 + 52))
	done
	bloomwall rollback 9
	blocked 45.9.0.1
	run -2 bloomwall rollback 1
}

@test "on a full disk changes and rollbacks work, and reach the disk once there is room" {
	mkdir state
	mount -t tmpfs -o size=1m state state
	bloomwall load a=- <<<45.0.0.1
	dd if=/dev/zero of=state/filler status=none || true
	bloomwall load --only b=- <<<45.0.0.2
	bloomwall load --only c=- <<<45.0.0.3
	bloomwall rollback
	unhealthy "disk: cannot write"
	rm state/filler
	bloomwall service save
	bloomwall status --check
	run -2 reboot_and_start
	blocked 45.0.0.{1,2}
	clear 45.0.0.3
}
