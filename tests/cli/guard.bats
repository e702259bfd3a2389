#!/usr/bin/env bats
# What a bad feed, file or disk can do: fail its own list, and nothing more.
# shellcheck disable=SC2154 # operations.bash sets top, and feeds.bash www and http

load operations
load loopback

hosts() {
	seq -f 203.0.113.%g 200
}

# The feed "a" has 200 hosts and the file "b" one. Arguments are keys of "a".
feed_and_file() {
	hosts >"$www/a"
	echo 192.0.2.1 >b
	config "[list a]" "url = $http/a" "$@" "[list b]" "file = $PWD/b"
}

port_rules() {
	printf "tcp $1 -> *:%d\n" $(seq 2 2 130)
}

@test "a first download that covers much of a family is refused, with the line that allows it" {
	for entry in 0.0.0.0/0 64.0.0.0/2 ::/0 2000::/4 'tcp * -> *'; do
		feed_and_file
		echo "$entry" >>"$www/a"
		run -2 bloomwall update
		said "list a newly covers"
		[[ $output != *"has not been fetched"* ]]
		shows '[.lists[].name]' '["b"]'
		unhealthy "list a: list a newly covers"
	done
	echo 64.0.0.0/2 >"$www/a"
	run -2 bloomwall update
	said "add \`max-coverage = 32%\` to [list a], or take it once with \`bloomwall update --force=a\`"
	sed -i '/^url/a max-coverage = 32%' bloomwall.conf
	bloomwall update
	blocked 64.0.0.1
	echo 128.0.0.0/5 >>"$www/a"
	run -2 bloomwall update
	clear 128.0.0.1
}

@test "a feed of hosts gains no /8 and no flow from anywhere, in one step or in many" {
	feed_and_file
	bloomwall update
	for entry in 45.0.0.0/8 'tcp * -> *' 'tcp * -> *:443'; do
		{ hosts && echo "$entry"; } >"$www/a"
		run -2 bloomwall update
		clear 'tcp 45.0.0.1:1 -> 192.0.2.9:443'
	done
	hosts >"$www/a"
	for step in 0 32 64 96; do
		echo "45.$step.0.0/11" >>"$www/a"
		run "-$((step < 64 ? 0 : 2))" bloomwall update
		reboot_and_start
	done
	clear 45.64.0.1
	unhealthy "list a"
	bloomwall update --force=a
	blocked 45.96.0.1
	bloomwall status --check
}

@test "a feed that only counts is judged when it starts to drop" {
	feed_and_file "count-only = yes"
	echo 0.0.0.0/1 >>"$www/a"
	bloomwall update
	sed -i /count-only/d bloomwall.conf
	run -2 bloomwall update
	clear 45.0.0.1
}

@test "a wide copy from before the guard stays, also over a reboot, and may grow a little" {
	feed_and_file
	echo 0.0.0.0/2 >>"$www/a"
	bloomwall update --force
	rm -r state/default/{generations,entries,confirmed}
	reboot_and_start
	echo 64.0.0.0/8 >>"$www/a"
	bloomwall update
	blocked 45.0.0.1 64.0.0.1
}

@test "every published threat feed passes untouched, and a country gets its line" {
	real=$top/../shared/lists
	[[ -d $real ]] || skip "the real lists are not here"
	cp "$real"/* "$www"
	for name in $(cd "$real" && echo abuseipdb* dshield* emule* feodo* firehol* fullbogons* \
		guarding* hadopi* hosts.deny ipset* ipsum* mikrotik* nginx* proxy* spamhaus* zero*); do
		printf '%s\n' "[list $name]" "url = $http/$name"
	done >bloomwall.conf
	bloomwall update
	shows '.lists | length' 20
	config "[list us]" "url = $http/ipip_country_us.netset"
	run -2 bloomwall update
	said "max-coverage = 45%"
}

@test "a list may empty only with may-shrink, which the refusal names" {
	feed_and_file
	bloomwall update
	: >"$www/a"
	: >b
	run -2 bloomwall update
	said "add \`may-shrink = yes\` to [list a]"
	run -2 bloomwall service start
	said "--force=b"
	blocked 203.0.113.200 192.0.2.1
	run -2 bloomwall load b
	said "pass --may-shrink, or --force"
	sed -i '/^\[list/a may-shrink = yes' bloomwall.conf
	bloomwall service start
	bloomwall update
	clear 203.0.113.200 192.0.2.1
	bloomwall status --check
}

@test "the advice for a configured list names its keys and its --force" {
	feed_and_file
	printf '%s\n' from,to 192.0.2.1,198.51.100.1 >"$www/a"
	printf 'rubbish --set\n%.0s' {1..9} >>b
	run -2 bloomwall update
	said "choose with \`column = NAME\`"
	said "pass --force=b to \`bloomwall update\`"
	said '"rubbish --set"'
	run -2 bloomwall load "$www/a"
	said "choose with --column NAME"
	echo 10.0.0.0/8 >b
	run -2 bloomwall update
	said "\`bogons = yes\` would block them"
}

@test "a feed with allowlist = yes frees its public entries, and meets the same guard" {
	echo 203.0.113.1 >allowed
	feed_and_file "allowlist = yes"
	sed -i "1i allow = $PWD/allowed" bloomwall.conf
	printf '%s\n' 203.0.113.0/24 192.0.2.0/24 10.1.0.0/16 >b
	echo '{"allowlist": ["192.0.2.0/30", "10.1.1.1"]}' >"$www/a"
	bloomwall update
	bloomwall add 192.0.2.2
	clear 192.0.2.{1,2} 203.0.113.1
	blocked 192.0.2.4 10.1.1.1
	run -1 bloomwall why 192.0.2.1
	[[ $output == *allowlist*feeds/a/list:1* && $output != *"list a:"* ]]
	shows '[.lists[].allowlist]' '[true,false]'
	bloomwall status --check
	changes false update
	for poison in "" 0.0.0.0/0 45.0.0.0/8 "$(port_rules 45.0.0.1)"; do
		printf %s "$poison" >"$www/a"
		echo 45.0.0.1 >>b
		run -2 bloomwall update
		shows '[.problems[].name]' '["a"]'
		clear 192.0.2.1
		blocked 'tcp 45.0.0.1:1 -> 192.0.2.9:2'
	done
	bloomwall load --allow /dev/null
	clear 192.0.2.1
	blocked 203.0.113.1
	sed -i '/^allowlist/a enabled = no' bloomwall.conf
	bloomwall update
	blocked 192.0.2.1
	clear 203.0.113.1
}

@test "an allowlist takes ports, and no setting that would be passed over" {
	bloomwall load b=- <<<192.0.2.0/24
	bloomwall load --only --allowlist --ports tcp/443 cdn=- <<<192.0.2.1
	clear 'tcp 192.0.2.1:1 -> 198.51.100.1:443'
	blocked 'tcp 192.0.2.1:1 -> 198.51.100.1:22'
	run -2 bloomwall load --allowlist --count-only /dev/null
	said "takes none of"
}

@test "a download that does not build is not kept, and holds no other list up" {
	feed_and_file
	bloomwall update
	port_rules 45.0.0.1 >>"$www/a"
	echo 192.0.2.2 >b
	run -2 bloomwall update
	said "list a does not build with the others"
	blocked 203.0.113.200 192.0.2.2
	unhealthy "list a: list a does not build"
	reboot_and_start
	blocked 203.0.113.200 192.0.2.2
	unhealthy "list a"
}

@test "of five feeds whose ports together are too many for one address, only the last fails" {
	for n in 1 2 3 4 5; do
		echo "192.0.2.$n" >"$www/$n"
		printf '%s\n' "[list $n]" "url = $http/$n" "ports = tcp/$(seq -s , "${n}00" 2 "${n}24")"
	done >bloomwall.conf
	bloomwall update
	echo 45.0.0.1 | tee -a "$www"/[1-5]
	run -2 bloomwall update
	shows '[.problems[].name]' '["5"]'
	reboot_and_start
	blocked 'tcp 45.0.0.1:1 -> 192.0.2.9:'{1,2,3,4}00 'tcp 192.0.2.5:1 -> 192.0.2.9:500'
}

@test "a file that does not build fails alone, and at boot comes back as it was accepted" {
	feed_and_file
	bloomwall update
	port_rules 45.0.0.1 >b
	reboot
	run -2 bloomwall service start
	blocked 203.0.113.200 192.0.2.1
	unhealthy "list b"
}

@test "a FIFO holds nothing up, in a directory or as a list's file" {
	mkdir folder
	echo 192.0.2.1 >folder/hosts
	mkfifo folder/pipe pipe
	config "[list a]" "file = $PWD/folder" "[list b]" "file = $PWD/pipe"
	run -2 timeout 20 bloomwall service start
	blocked 192.0.2.1
	shows '[.problems[].name]' '["b"]'
	config "allow = $PWD/pipe" "[list a]" "file = $PWD/folder"
	run -2 timeout 20 bloomwall service start
	run -1 timeout 20 bloomwall status --check
}

@test "with the entries on record lost or damaged, the guard still works and a refused list stays" {
	for damage in rm "truncate -s 100" "shred -x"; do
		feed_and_file
		bloomwall update
		$damage state/default/entries/*
		echo 0.0.0.0/1 >>b
		echo 198.51.100.1 >>"$www/a"
		run -2 bloomwall update
		said "newly covers"
		said "no longer on record"
		blocked 192.0.2.1 203.0.113.200
		clear 45.0.0.1
		unhealthy "list b"
		echo 192.0.2.1 >b
		bloomwall update
		blocked 198.51.100.1
		run -0 bloomwall why 192.0.2.1
		said "/b:1"
	done
	bloomwall load b
	rm state/default/entries/*
	run -2 bloomwall load b=<(echo 0.0.0.0/1)
}

@test "a feed that is older than its max-age leaves the filter until it changes" {
	feed_and_file "max-age = 1s"
	bloomwall update
	blocked 203.0.113.200
	eventually unhealthy "list a: its content is older than its max-age"
	bloomwall update --due
	clear 203.0.113.200
	unhealthy "older than its max-age"
	: >"$www/a"
	sed -i s/=\ 1s/=\ 1h/ bloomwall.conf
	run -2 bloomwall update
	blocked 203.0.113.200
}
