#!/usr/bin/env bats
# allow-host, against a hosts file and a name server of the test's own.
# shellcheck disable=SC2154 # bats sets output

load operations

setup_file() {
	export ZONE=$BATS_FILE_TMPDIR/zone ASKED=$BATS_FILE_TMPDIR/asked
	printf '%s\n' 'nameserver 127.0.0.1' 'search search.test' >/run/resolv.conf
	echo '203.0.113.99 fixed.test' >/run/hosts
	echo 'hosts: files dns' >/run/nsswitch.conf
	for file in resolv.conf hosts nsswitch.conf; do
		mount --bind "/run/$file" "/etc/$file"
	done
	python3 tests/cli/name-server "$ZONE" >>"$ASKED" 3>&- &
	export SERVER=$!
	timeout 20 sh -c 'until ss -Hlun | grep -q :53; do sleep 0.02; done'
}

teardown_file() {
	kill "$SERVER"
}

# home RECORD...: all that the server knows is these records of home.test.
home() {
	printf 'home.test %s\n' "$@" >"$ZONE"
}

# configure [LINE...]
configure() {
	printf '%s\n' 203.0.113.0/24 2001:db8::/48 >list
	config "allow-host = home.test" "$@" "[list a]" "file = $PWD/list"
}

@test "the timer follows a name's addresses, and an unprivileged process asks" {
	home "A 203.0.113.7" "A 203.0.113.8" "AAAA 2001:db8::7"
	echo 'same.test A 203.0.113.99' >>"$ZONE"
	configure "allow-host = fixed.test" "allow-host = same.test" "allow-host = home.test"
	bloomwall load
	bloomwall add 203.0.113.7
	clear 203.0.113.{7,8,99} 2001:db8::7
	blocked 203.0.113.9 2001:db8::8
	run -1 bloomwall why 203.0.113.99
	said "203.0.113.99 by allow-host fixed.test"
	said "203.0.113.99 by allow-host same.test"
	[[ $(cut -d ' ' -f 2 "$ASKED" | sort -u) == 65534 ]]
	tac "$ZONE" >reversed
	cp reversed "$ZONE"
	[[ $(bloomwall update --due --json | jq .changed) == false ]]
	sed -i '/home/d' reversed
	echo 'home.test A 203.0.113.9' | cat - reversed >"$ZONE"
	bloomwall update --due
	clear 203.0.113.9
	blocked 203.0.113.{7,8} 2001:db8::7
	config "[list a]" "file = $PWD/list"
	bloomwall update
	blocked 203.0.113.{9,99}
}

@test "a lookup that fails keeps the last addresses, holds up no list, and fails the check" {
	home "A 203.0.113.7" "AAAA 2001:db8::7"
	configure
	bloomwall load
	for records in "A fail" "TXT none" "A 0.0.0.0,AAAA ::1" "A 203.0.113.7,AAAA fail" \
		"$(printf 'A 203.0.113.%s,' {1..65})AAAA fail"; do
		IFS=, read -ra each <<<"$records"
		home "${each[@]}"
		echo "198.51.100.$((++round))" >>list
		run -2 bloomwall update --due
		said "cannot look up allow-host home.test"
		clear 203.0.113.7 2001:db8::7
		blocked "198.51.100.$round" 203.0.113.8
		run -1 bloomwall status --check
		said "its last addresses stay allowed"
	done
	bloomwall load
	home "A 203.0.113.7"
	bloomwall update --due
	run bloomwall status --check
	[[ $output != *allow-host* ]]
}

@test "a boot asks nothing, and lists by hand or a rollback bring no old address back" {
	home "A 203.0.113.7"
	configure
	bloomwall service start
	clear 203.0.113.7
	home "A 203.0.113.8"
	bloomwall load mine=list
	run bloomwall update --due
	clear 203.0.113.8
	bloomwall rollback 1
	clear 203.0.113.8
	blocked 203.0.113.7
	reboot
	: >"$ASKED"
	bloomwall service start
	clear 203.0.113.8
	blocked 203.0.113.7
	[[ ! -s $ASKED ]]
}

@test "a plain rollback undoes the last change, although the name has had a new address since" {
	home "A 203.0.113.7"
	configure
	bloomwall update
	echo 45.0.0.1 >>list
	bloomwall update
	home "A 203.0.113.8"
	bloomwall update --due
	bloomwall rollback
	clear 45.0.0.1 203.0.113.8
}

@test "load refuses a name with no address, and no search domain or list's name is tried" {
	echo 'home.test.search.test A 203.0.113.7' >"$ZONE"
	configure
	: >"$ASKED"
	run -2 bloomwall load
	said "nothing is allowed for it"
	run -2 bloomwall test 203.0.113.7
	{ seq -f 198.51.100.%g 20 && echo listed.test; } >>list
	run -2 bloomwall update
	blocked 203.0.113.7
	[[ $(cut -d ' ' -f 1 "$ASKED" | sort -u) == home.test ]]
	for name in 203.0.113.7 0x7f.1 2001:db8::7 "a.test b.test" https://a.test "$(printf 'a%.0s' {1..81})"; do
		config "allow-host = $name"
		run -2 bloomwall check --config bloomwall.conf
		said "bloomwall.conf:1: allow-host: "
	done
}
