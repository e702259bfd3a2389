#!/usr/bin/env bats
# The configuration file, through `load` with no LIST.
# shellcheck disable=SC2154 # operations.bash sets top

load operations

# refuses MESSAGE LINE...
refuses() {
	config "${@:2}"
	run -2 bloomwall load
	said "$BLOOMWALL_CONFIG:$1"
}

@test "each list gets its own options" {
	echo 203.0.113.1 >plain
	echo 203.0.113.2 >counted
	echo 203.0.113.3 >ssh
	echo 10.0.0.0/8 >private
	printf 'reporter,attacker\n203.0.113.4,203.0.113.5\n' >table
	echo bad.example >names
	config "[list plain]" "file = $PWD/plain" "inbound = yes # a comment" \
		"[list counted]" "  file = $PWD/counted" "  count-only = yes" \
		"[list ssh]" "file = $PWD/ssh" "ports = tcp/22" \
		"[list private]" "file = $PWD/private" "bogons = yes" \
		"[list table]" "file = $PWD/table" "column = attacker" \
		"[list names]" "file = $PWD/names" "text = yes" \
		"[list off]" "file = /no/such/file" "enabled = no"
	bloomwall load
	blocked 203.0.113.{1,5} 10.1.1.1 'tcp 203.0.113.3:5 -> 192.0.2.1:22'
	clear 203.0.113.{2,4} 'tcp 203.0.113.3:5 -> 192.0.2.1:80'
	bloomwall test --text bad.example
	shows '[.lists[] | select(.inbound).name]' '["plain"]'
}

@test "approximate applies to the lists, and one that then fails to read stays in force" {
	echo 203.0.113.1 >list
	config "approximate = 1e-9" "[list a]" "file = $PWD/list"
	bloomwall load
	rm list
	run -2 bloomwall update
	said "a stays as it is in force"
	run -0 bloomwall why 203.0.113.1
	said $'203.0.113.1\tmaybe\n  list a: 203.0.113.1'
}

@test "options for lists are refused when the command line has no list" {
	for option in --inbound --approximate=1% --column=ip --set=bad --may-shrink; do
		run -2 bloomwall load $option
		said "there are none"
	done
}

@test "a mistake in a limit is named with its file and line" {
	local syn=("[limit a]" "traffic = syn" "rate = 5/s")
	refuses "1: a: a limit needs both traffic and rate" "[limit a]" "rate = 5/s"
	refuses "1: [limit a/b]: a limit's name is" "[limit a/b]"
	refuses "4: [limit a]: another limit has this name" "${syn[@]}" "[limit a]"
	refuses "4: rate: this key is set twice" "${syn[@]}" "rate = 6/s"
	refuses "4: file: a limit has no such key" "${syn[@]}" "file = /a"
	refuses "1: a: syn is TCP" "${syn[@]}" "ports = udp/53"
	refuses "2: rate: put this key under a [limit NAME]" "[list a]" "rate = 5/s"
	mapfile -t many < <(printf '[limit n%s]\ntraffic = all\nrate = 0\n' {1..17})
	refuses "49: [limit n17]: there can be at most 16 limits" "${many[@]}"
}

@test "a mistake is named with its file and line" {
	refuses "3: colour: unknown key" "[list a]" "file = /a" "colour = red"
	refuses "1: interface: unknown key" "interface = eth0"
	refuses "2: write KEY = VALUE" "# comment" "eth0"
	refuses "1: [global]: a section starts with [list NAME]" "[global]"
	refuses "1: [list ../a]: write [list NAME]" "[list ../a]"
	refuses "1: a: give it either a file or a url" "[list a]" "[list b]" "file = /b"
	refuses "1: a: give it either" "[list a]" "file = /a" "url = http://localhost/"
	refuses "3: [list a]: another list has this name" "[list a]" "file = /a" "[list a]"
	refuses "3: match: this key is set twice" "[list a]" "match = source" "match = both"
	refuses "1: a: interval, max-age, header-file" "[list a]" "file = /a" "interval = 1h"
	refuses "2: max-coverage: write a percentage" "[list a]" "max-coverage = 1"
	refuses "2: file: write a local path" "[list a]" "file = a"
	refuses "2: url: it must start with https://" "[list a]" "url = file:///etc/hosts"
	refuses "2: inbound: write yes or no" "[list a]" "inbound = perhaps"
	refuses "1: approximate: write a rate" "approximate = 50%"
	refuses "2: allow: move this key above" "[list a]" "allow = /a"
	refuses "1: allow: write a local path" "allow = https://localhost/allow.txt"
	refuses "2: the line is too long" "[list a]" "url = http://localhost/$(printf %05000d 0)"
}

@test "a BOM, CRLF, a long name and a last line with no newline are read" {
	name=$(printf n%063d 0)
	echo 203.0.113.1 >list
	printf '\xef\xbb\xbf[list %s]\r\nfile = %s' "$name" "$PWD/list" >"$BLOOMWALL_CONFIG"
	bloomwall load
	shows '[.lists[].name]' "[\"$name\"]"
}

@test "one unreadable list makes load change nothing" {
	echo 203.0.113.1 | tee a >b
	config "[list a]" "file = $PWD/a" "[list b]" "file = $PWD/b"
	bloomwall load
	echo 203.0.113.2 >a
	rm b
	run -2 bloomwall load
	clear 203.0.113.2
}

@test "load honours --dry-run, --force and --allow" {
	seq -f 203.0.113.%g 200 >a
	echo 203.0.113.1 >configured
	echo 203.0.113.2 >given
	config "allow = $PWD/configured" "[list a]" "file = $PWD/a"
	bloomwall load
	clear 203.0.113.1
	seq -f 203.0.113.%g 3 >a
	run -2 bloomwall load
	said "lost over half"
	bloomwall load --force --dry-run
	blocked 203.0.113.200
	bloomwall load --force --allow given
	blocked 203.0.113.1
	clear 203.0.113.{2,200}
}

@test "with no configuration, load --allow replaces only the allowlist" {
	echo 203.0.113.0/24 | bloomwall load -
	echo 203.0.113.1 >allowed
	bloomwall load --allow allowed
	blocked 203.0.113.2
	clear 203.0.113.1
}

@test "the example is valid, has every feed off, and is valid with all turned on" {
	cp "$top/packaging/bloomwall.conf" .
	bloomwall service start
	shows '[.interfaces, .lists, .configured]' '[[],[],[]]'
	sed -i -E 's/^#([a-z[])/\1/; s/^enabled = no/enabled = yes/' bloomwall.conf
	shows '.configured | length' 9
}

@test "the example's own block list may be emptied" {
	sed -nE '/^#\[list local/,/^#$/ { s/^#//; s|/etc/bloomwall|'"$PWD"'|; p }' \
		"$top/packaging/bloomwall.conf" >bloomwall.conf
	echo 203.0.113.1 >block.txt
	bloomwall service start
	: >block.txt
	bloomwall service start
	clear 203.0.113.1
}

@test "several files make one list, and a directory among them lists of its own" {
	mkdir more
	echo 203.0.113.1 >four
	echo 2001:db8::1 >six
	echo 203.0.113.2 >more/b
	config "[list a]" "file = $PWD/four" "file = $PWD/more" "file = $PWD/six"
	bloomwall load
	blocked 203.0.113.{1,2} 2001:db8::1
	shows '[.lists[] | [.name, .entries]]' '[["a",2],["a/b",1]]'
}

@test "conf.d adds lists and top-level keys, in the order of its names" {
	mkdir conf.d
	seq -f 203.0.113.%g 2 >list
	echo 203.0.113.2 >allowed
	config "[list main]" "file = $PWD/list"
	printf '%s\n' "allow = $PWD/allowed" "[list second]" "file = $PWD/list" >conf.d/20.conf
	printf '%s\n' "[list first]" "file = $PWD/list" >conf.d/10.conf
	echo rubbish | tee conf.d/10.conf.dpkg-old conf.d/README >conf.d/.10.conf
	bloomwall load
	shows '[.lists[].name]' '["main","first","second"]'
	clear 203.0.113.2
	echo "inbound = yes" >conf.d/30.conf
	run -2 bloomwall load
	said "conf.d/30.conf:1: inbound: put this key under a [list NAME]"
	rm conf.d/30.conf
	mkfifo conf.d/30.conf
	run -2 timeout 10 bloomwall load
	said "conf.d/30.conf is not a file"
}

@test "check --config needs no privilege, and names a mistake" {
	config "interfaces = ppp* enp[0-9]s[0-9]f[0-9]" "[list a]" "file = /no/such/file" \
		"[list b]" "url = http://127.0.0.1:1/" "interval = 6h" "max-age = 7d"
	run -0 setpriv --bounding-set=-all bloomwall check --config bloomwall.conf
	said "valid, with 2 lists"
	said "there is no /no/such/file"
	[[ ! -e state ]]
	echo "intervall = 1h" >>bloomwall.conf
	run -2 bloomwall check --config bloomwall.conf
	said "bloomwall.conf:8: intervall: unknown key"
	run -2 bloomwall check --config absent.conf
}

@test "build takes every option that its help offers" {
	declare -A values=([FILE]=list [NAME]=1 [RATE]=1% [PORTS]=tcp/22 [M]=4096)
	echo 203.0.113.1 >list
	bloomwall build --help | sed -nE 's/^      (--[a-z-]+(=[A-Z]+)?) .*/\1/p' >options
	grep -q -- --count-only options
	while IFS='=' read -r option value; do
		[[ $value && -z ${values[$value]} ]] && continue
		run bloomwall build a=list -o out "$option${value:+=${values[$value]}}"
		[[ $output != *"Try \`"* ]]
	done <options
	run -1 grep -E -- '--(allow|may-shrink|max-coverage)\b' options
}

@test "a FIFO in a list's directory is left out, and one that is named is refused" {
	mkdir lists
	echo 203.0.113.1 >lists/a
	mkfifo lists/pipe
	config "[list all]" "file = $PWD/lists"
	run -0 timeout 20 bloomwall service start
	said "lists/pipe is a pipe"
	blocked 203.0.113.1
	config "[list all]" "file = $PWD/lists" "[list pipe]" "file = $PWD/lists/pipe"
	run -2 timeout 20 bloomwall service start
	said "takes only files and directories"
	config "allow = $PWD/lists/pipe" "[list all]" "file = $PWD/lists"
	run -2 timeout 20 bloomwall service start
	said "takes only files and directories"
	blocked 203.0.113.1
}
