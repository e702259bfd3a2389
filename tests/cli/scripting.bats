#!/usr/bin/env bats
# What configuration management needs: "changed", -q, --dry-run, --only and `export`.
# shellcheck disable=SC2154 # feeds.bash sets www and http

load operations
load loopback

feed_and_file() {
	rm -f "$www"/*
	echo 203.0.113.1 >"$www/a"
	echo 192.0.2.1 >b
	config "[list a]" "url = $http/a" "[list b]" "file = $PWD/b"
}

@test "each command says whether it changed anything, and -q prints no result" {
	feed_and_file
	bloomwall build b -o filter
	for command in update "load b" "load --inbound b" "load --allow $www/a b" "load filter" load \
		"load --only c=b" "attach lo" "detach lo" unload; do
		# shellcheck disable=SC2086 # several words
		changes true $command
		# shellcheck disable=SC2086
		changes false $command
	done
	run -0 --separate-stderr bloomwall attach -q --try 1h lo b
	[[ -z $output ]]
	changes true confirm
	run -2 --separate-stderr bloomwall load --json missing
	jq -e '.changed == false and (.error | contains("missing"))' <<<"$output"
	rm b
	run -2 --separate-stderr bloomwall load --json
	jq -e '.error | contains("/b: No such file")' <<<"$output"
}

@test "the same entries on other lines publish nothing, and why gives the new lines" {
	printf '%s\n' 192.0.2.{1,2} >b
	bloomwall load b
	printf '%s\n' "# today" 192.0.2.{2,1} >b
	changes false load b
	shows .generation 1
	run -0 bloomwall why 192.0.2.1
	said b:3
}

@test "an update parses only what has changed" {
	feed_and_file
	{ seq -f 192.0.2.%g 50 && echo rubbish; } | tee b >"$www/a"
	run -0 bloomwall update
	said rubbish
	for command in update load "service start"; do
		# shellcheck disable=SC2086 # several words
		run -0 bloomwall $command
		[[ $output != *rubbish* ]]
	done
	shows .generation 1
	seq -f 203.0.113.%g 2 >"$www/a"
	run -0 bloomwall update
	[[ $output != *rubbish* ]]
	blocked 203.0.113.2 192.0.2.50
}

@test "update NAME fetches that feed alone, and --due none that was just fetched" {
	feed_and_file
	printf '%s\n' "[list c]" "url = $http/c" >>bloomwall.conf
	cp b "$www/c"
	bloomwall update a
	unhealthy "list c: it has not been fetched yet"
	bloomwall update --due
	run -0 bloomwall update --due -q
	[[ -z $output ]]
	answers /a 200
	answers /c 200
	run -2 bloomwall update d
	said "has no [list d]"
}

@test "--dry-run shows a change of mode, of ports and of the allowlist" {
	echo 192.0.2.1 | tee b >allowed
	bloomwall load --count-only --ports tcp/22 b
	run -0 bloomwall load --dry-run --ports tcp/22 b
	said 'from "count-only on tcp/22" to "drop on tcp/22"'
	run -0 bloomwall load --dry-run --count-only b
	said 'to "count-only on all ports"'
	run -0 bloomwall load --dry-run --count-only --ports tcp/22 --allow allowed b
	said $'would keep list b as it is\nwould change the allowlist: 1 added, 0 removed\n  + 192.0.2.1'
	changes true load --dry-run b
	shows .generation 1
}

@test "--only replaces or adds one list, under the guard, and the others keep their options" {
	bloomwall load --inbound a=<(echo 192.0.2.1) b=<(echo 192.0.2.2)
	bloomwall load --only a=- <<<192.0.2.3
	bloomwall load --only --count-only c=- <<<192.0.2.4
	run -2 bloomwall load --only b=/dev/null
	shows '[.lists[] | [.name, .inbound, .count_only]]' '[["a",false,false],["b",true,false],["c",false,true]]'
	blocked 192.0.2.{2,3}
	clear 192.0.2.1
	rm state/default/entries/*
	run -2 bloomwall load --only c=- <<<192.0.2.5
	said "the entries of a are no longer on record"
}

@test "ten loads with --only at once lose none" {
	jobs=()
	for n in {1..10}; do
		bloomwall load --only "$n=-" <<<"192.0.2.$n" 3>&- &
		jobs+=($!)
	done
	wait "${jobs[@]}"
	shows '.lists | length' 10
}

@test "updates go on beside lists from --only, until a load returns to the configuration" {
	feed_and_file
	bloomwall update
	bloomwall load --only extra=- <<<198.51.100.1
	bloomwall status --check
	bloomwall load --only b=- <<<198.51.100.2
	echo 203.0.113.2 >"$www/a"
	bloomwall update
	blocked 203.0.113.2 198.51.100.{1,2}
	unhealthy "list b"
	bloomwall load
	shows '[.lists[].name]' '["a","b"]'
	blocked 192.0.2.1
}

@test "a forced trial that was confirmed is what a boot accepts" {
	feed_and_file
	bloomwall update
	echo 32.0.0.0/3 >>b
	bloomwall load --force --try 1h
	bloomwall confirm
	reboot_and_start
	blocked 32.0.0.1
}

@test "neither an update nor a boot puts back what a trial has undone, until that is mended" {
	feed_and_file
	echo 192.0.2.2 | tee -a b >allowed
	sed -i "1i allow = $PWD/allowed" bloomwall.conf
	bloomwall update
	echo 198.51.100.0/24 >>b
	: >allowed
	bloomwall load --try 1h
	bloomwall confirm --undo
	echo 203.0.113.2 >"$www/a"
	for command in "bloomwall update" "bloomwall service start" reboot_and_start "bloomwall update"; do
		# shellcheck disable=SC2086 # several words
		run -2 $command
		said "tried and not confirmed"
		clear 198.51.100.1 192.0.2.2
		blocked 192.0.2.1
		unhealthy "list b"
	done
	echo 192.0.2.1 >b
	run -2 bloomwall update
	clear 192.0.2.2
	echo 192.0.2.2 >allowed
	bloomwall update
	blocked 203.0.113.2
}

@test "export prints lists as merged prefixes, up to both ends of each family" {
	printf '%s\n' 192.0.2.{0,1,2} 192.0.2.3-192.0.2.9 10.0.0.0/7 2001:db8::/33 2001:db8:8000::/33 'tcp 1.2.3.4 -> *:1' >a
	bloomwall load a
	bloomwall load --only --bogons all=<(printf '%s\n' 0.0.0.0/0 ::/0)
	run -0 --separate-stderr bloomwall export a
	[[ ${lines[*]} == "11.0.0.0/8 192.0.2.0/29 192.0.2.8/31 2001:db8::/32" && $stderr == *"left out 1 entry"* ]]
	run -0 bloomwall export all
	[[ ${lines[*]} == "0.0.0.0/0 ::/0" ]]
	run -2 bloomwall export none
	rm state/default/entries/*
	run -2 bloomwall export
	said "not on record"
}

@test "export with no name blocks just what test calls blocked" {
	RANDOM=5
	some() {
		for _ in {1..12}; do
			first=$((RANDOM % 240))
			echo "198.51.100.$first-198.51.100.$((first + RANDOM % 16))"
		done >"$1"
	}
	ip address add 198.51.100.77/32 dev lo
	for name in a b c allowed banned freed; do some $name; done
	echo 198.51.100.64/28 >>a
	bloomwall load --allow allowed a
	bloomwall load --only --count-only b
	bloomwall load --only --ports tcp/22 c
	bloomwall add --force - <banned
	bloomwall allow - <freed
	bloomwall export >exported
	bloomwall test 198.51.100.{0..255} >verdicts
	ip address delete 198.51.100.77/32 dev lo
	bloomwall build exported -o filter
	bloomwall test --filter filter 198.51.100.{0..255} | diff verdicts -
	grep -q clear verdicts
}
