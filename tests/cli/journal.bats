#!/usr/bin/env bats
# The bans' journal, through the commands. tests/xdp/journal_test.c has the clocks.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

journal=state/default/bans

start() {
	echo 203.0.113.1 >a
	config "[list a]" "file = $PWD/a"
	bloomwall service start
}

hosts() {
	awk -v n="$1" 'BEGIN { while (n--) printf "45.%d.%d.%d\n", n / 65536, n / 256 % 256, n % 256 }'
}

listing() {
	bloomwall bans --json | jq -c '.bans | map(.seconds_left = ((.seconds_left // 0) / 100 | floor)) | sort'
}

# released VERSION SECONDS: the file that the release saved, as if that had been SECONDS ago.
released() {
	local saved=$(($(date +%s) - $2))
	mkdir -p state/default
	awk -v by=$((saved - 1799093989)) 'match($0, /until=[0-9]+/) {
		sub(/until=[0-9]+/, sprintf("until=%.0f", substr($0, RSTART + 6, RLENGTH - 6) + by)) } 1' \
		"$top/tests/cli/stored/bans-$1" >$journal
	touch -d @$saved $journal
}

# left ENTRY LEAST MOST
left() {
	bloomwall bans --json | jq -e --arg entry "$1" \
		".bans[] | select(.entry == \$entry) | .seconds_left | . >= $2 and . <= $3"
}

@test "a crash just after a change loses nothing of it" {
	start
	bloomwall add --for 3690 --owner ids --note 'a "scan" # é' 198.51.100.8 192.0.2.1
	bloomwall add --owner a --prefix6 64 --ports tcp/22,25 2001:db8:1::7
	bloomwall add 192.0.2.0/24
	bloomwall allow 203.0.113.1
	bloomwall add --for 1m --owner ids 198.51.100.8
	bloomwall del 192.0.2.1
	before=$(listing)
	reboot_and_start
	[[ $(listing) == "$before" ]]
	shows .bans 4
}

@test "a change that comes before the service first restores the others" {
	bloomwall add 192.0.2.{1,2}
	reboot
	bloomwall add --for 1m 192.0.2.1
	reboot
	bloomwall del 192.0.2.2
	reboot
	start
	[[ $(bloomwall bans) == 192.0.2.1?ban?for=ever?since=+([0-9TZ:-]) ]]
}

@test "the service and a load restore the allowances before the lists, and the bans after them" {
	start
	bloomwall add 192.0.2.{1,2}
	bloomwall allow 203.0.113.1
	run -0 reboot_and_start
	[[ $output == *"restored 1 live"*"loaded 1 entry"*"restored 2 live"* ]]
	reboot
	run -0 stdbuf -oL strace -qq -e trace=/^rename bloomwall load x=a
	[[ $output == *"restored 1 live"*'/confirmed"'*"restored 2 live"* ]]
}

@test "the journal says who made each change, and add - replays it" {
	SUDO_USER=alice bloomwall add 192.0.2.{1,2}
	SUDO_USER=$'bob\n192.0.2.3' bloomwall del 192.0.2.1
	[[ $(grep -o 'command=.*' $journal | xargs) == "command=add user=alice command=del user=bob?192.0.2.3" ]]
	bloomwall add --for 1h 192.0.2.4
	bloomwall del 192.0.2.4
	cp $journal copy
	bloomwall unload
	bloomwall add --replace - <copy
	[[ $(bloomwall bans | cut -f 1) == 192.0.2.2 ]]
}

@test "an idle timer, and an add that changes nothing, leave the file alone" {
	start
	hosts 1000 | bloomwall add --for 1h -
	before=$(stat -c '%i %s %y' $journal)
	bloomwall service save
	bloomwall add --for 1m 45.0.0.1
	bloomwall service save
	[[ $(stat -c '%i %s %y' $journal) == "$before" ]]
}

@test "the files of 0.1 and 0.2 come back whole, less the time that has passed" {
	for version in 0.1 0.2; do
		released $version 300
		start
		for _ in 1 2; do
			diff <(bloomwall bans | sed 's/\tfor=[0-9][^\t]*//' | sort) \
				<(sed '1d; s/\tuntil=[0-9]*//' "$top/tests/cli/stored/bans-$version" | sort)
			left 198.51.100.0/24 3200 3301
			left 198.51.100.7 200 301
			reboot_and_start
		done
		bloomwall del 203.0.113.7
		reboot_and_start
		clear 203.0.113.7
		bloomwall unload
	done
}

@test "a released file gives no more time if the clock is now 400 days behind" {
	released 0.2 $((-400 * 86400))
	start
	left 198.51.100.7 500 600
	reboot_and_start
	left 198.51.100.7 500 601
}

@test "half a line from a crash is dropped in silence" {
	start
	bloomwall add 192.0.2.1
	reboot
	printf '192.0.2.1\tban\tuntil=17' >>$journal
	run -0 bloomwall service start
	bloomwall add 192.0.2.2
	reboot_and_start
	blocked 192.0.2.{1,2}
}

@test "a damaged journal gives back its good lines, and is kept" {
	mkdir -p state/default
	printf '%s\n' '192.0.2.1 for=ever' rubbish 192.0.2.2 '192.0.2.3 for=ever' >$journal
	run -2 start
	said "bans:2: the line is damaged"
	blocked 192.0.2.{1,3} 203.0.113.1
	clear 192.0.2.2
	grep rubbish $journal.unrestored
	reboot_and_start
	blocked 192.0.2.{1,3}
}

@test "a journal that is removed is written again, and one that is put back is added" {
	start
	bloomwall add 192.0.2.1
	mv $journal backup
	bloomwall service save
	grep 192.0.2.1 $journal
	bloomwall del 192.0.2.1
	bloomwall add 192.0.2.2
	cp backup $journal
	bloomwall service save
	reboot_and_start
	blocked 192.0.2.{1,2}
}

@test "a change that is killed before it is written is in the journal after the next timer" {
	start
	bloomwall add 192.0.2.1
	for change in "add 192.0.2.2" "del 192.0.2.1"; do
		# shellcheck disable=SC2086 # two words
		run -137 strace -qq -o /dev/null -e inject=pwrite64:signal=KILL bloomwall $change
	done
	bloomwall service save
	reboot_and_start
	[[ $(bloomwall bans | cut -f 1) == 192.0.2.2 ]]
}

@test "a read-only disk stops no change, fails the check at once, and is caught up with" {
	start
	bloomwall add 192.0.2.1
	mount --bind -o ro state state
	run -0 bloomwall add 192.0.2.2
	said "Read-only file system"
	bloomwall del 192.0.2.1
	unhealthy "disk: cannot save the live bans"
	umount state
	bloomwall add 192.0.2.3
	bloomwall status --check
	reboot_and_start
	[[ $(bloomwall bans | cut -f 1 | sort | xargs) == "192.0.2.2 192.0.2.3" ]]
}

@test "with or without the timer, ended bans stay within a 32nd of a small disk" {
	mkdir state
	mount -t tmpfs -o size=8m state state
	start
	bloomwall add 192.0.2.1
	hosts 20 >some
	for timer in "bloomwall service save" :; do
		for round in {1..10}; do
			# What ends within one second is dropped together.
			((round < 10)) || sleep 1
			bloomwall add --note "$(printf 'round %900d' "$round")" - <some
			bloomwall del - <some
			$timer
			(($(stat -c %s $journal) <= 256 << 10))
		done
		grep -q 'round  *10$' $journal
	done
	reboot_and_start
	[[ $(bloomwall bans | cut -f 1) == 192.0.2.1 ]]
	umount state
}
