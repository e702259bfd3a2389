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
	for option in --inbound --approximate=1% --column=ip --set=bad; do
		run -2 bloomwall load $option
		said "there are none"
	done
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
	refuses "3: file: this key is set twice" "[list a]" "file = /a" "file = /b"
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
	shows '.configured | length' 8
}
