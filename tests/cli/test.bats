#!/usr/bin/env bats
# bloomwall test

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' 203.0.113.7 2001:db8:1::/48 'tcp 198.51.100.0/24 -> *:22' >list.txt
	printf '%s\n' spam.example 'two words' >words.txt
	bloomwall load --force list.txt --text words.txt
}

teardown() {
	bloomwall unload
}

@test "test answers each key in order, and exits 0 if any is blocked" {
	run -0 bloomwall test 203.0.113.8 203.0.113.7 2001:db8:1::9 ::ffff:203.0.113.7
	[ "$output" = "$(printf '%s\t%s\n' 203.0.113.8 clear 203.0.113.7 blocked \
		2001:db8:1::9 blocked ::ffff:203.0.113.7 blocked)" ]
	run -1 bloomwall test 203.0.113.8
}

@test "a port rule holds a tuple, and not the address alone" {
	run -0 bloomwall test 'tcp 198.51.100.1:40000 -> 192.0.2.1:22'
	run -1 bloomwall test 'tcp 198.51.100.1:40000 -> 192.0.2.1:23' 198.51.100.1
}

@test "stdin may have a BOM, blank lines, CRLF and no last newline" {
	run -0 bloomwall test 192.0.2.1 - 192.0.2.2 < <(printf '\xef\xbb\xbf\n 203.0.113.7\r\n\n203.0.113.8')
	[ "$output" = "$(printf '%s\t%s\n' 192.0.2.1 clear 203.0.113.7 blocked 203.0.113.8 clear \
		192.0.2.2 clear)" ]
}

@test "a text key on stdin keeps its blanks, as it does in a list" {
	printf ' spaced \r\n' >words.txt
	bloomwall load --force --text words.txt
	run -0 bloomwall test --text - <words.txt
	[ "$output" = $' spaced \tblocked' ]
	run -1 bloomwall test --text - <<<spaced
}

@test "a long stream loses and reorders nothing" {
	awk 'BEGIN { for (i = 0; i < 131072; i++) print "203." int(i / 256) % 2 "." int(i / 512) "." i % 256 }' >keys
	bloomwall test - <keys >answers
	cut -f1 answers | cmp - keys
	[ "$(grep -v clear answers)" = $'203.0.113.7\tblocked' ]
}

@test "each answer comes before the next key is read" {
	coproc bloomwall test -
	echo 203.0.113.7 >&"${COPROC[1]}"
	read -r -t 20 answer <&"${COPROC[0]}"
	kill "$COPROC_PID"
	[ "$answer" = $'203.0.113.7\tblocked' ]
}

@test "a bad key is named and makes the status 2, and the others are answered" {
	run -2 --separate-stderr bloomwall test - 203.0.113.0/24 < <(
		printf 'nonsense\e[31m\n%0200000d\n203.0.113.7\n' 0
	)
	[ "$output" = $'203.0.113.7\tblocked' ]
	# shellcheck disable=SC2154
	[[ $stderr == *'stdin:1: "nonsense\x1b[31m"'*'stdin:2: '*'too long'*'"203.0.113.0/24"'* ]]
}

@test "--text matches whole keys, and prints them harmlessly" {
	run -0 bloomwall test --text 'two words' spam.exampl $'a\tb'
	[ "$output" = "$(printf '%s\t%s\n' 'two words' blocked spam.exampl clear 'a\x09b' clear)" ]
	run -0 bloomwall test --text - <words.txt
}

@test "--json names the list, and flags what only counts" {
	bloomwall test --json 203.0.113.7 |
		jq -e '.key == "203.0.113.7" and .verdict == "blocked" and (.list | startswith("list"))'
	bloomwall load --force --count-only list.txt
	run -1 bloomwall test --json 203.0.113.7
	jq -e '.verdict == "clear" and .count_only' <<<"$output"
}

@test "an approximate filter says maybe" {
	bloomwall load --force --approximate 0.001 list.txt
	run -0 bloomwall test 203.0.113.7
	[ "$output" = $'203.0.113.7\tmaybe' ]
}

@test "asking with nothing loaded is an error, in each instance on its own" {
	BLOOMWALL_PIN_DIR=/sys/fs/bpf/other run -2 bloomwall test 203.0.113.7
	[[ $output == *"nothing is loaded"* ]]
	bloomwall unload
	run -2 bloomwall test - </dev/null
}

@test "--filter asks a file, and says what is wrong with a bad one" {
	echo 192.0.2.99 >other.txt
	bloomwall build other.txt -o other.filter
	run -0 bloomwall test --filter other.filter 192.0.2.99
	run -1 bloomwall test --filter other.filter 203.0.113.7
	run -2 bloomwall test --filter other.txt 192.0.2.99
	[[ $output == *"other.txt: not a filter file"* ]]
}
