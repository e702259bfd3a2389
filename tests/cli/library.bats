#!/usr/bin/env bats
# libbloomwall as it is installed.

load serve

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig LD_LIBRARY_PATH=$PREFIX/lib
	MAKEFLAGS='' make -s install-library BUILD="$(realpath --relative-base=. "$BUILD")"
}

setup() {
	if grep -q __asan_init "$PREFIX/lib/libbloomwall.so"; then
		skip "the library is built with a sanitizer"
	fi
	read -ra flags < <(pkg-config --cflags --libs libbloomwall)
	program=$BATS_TEST_TMPDIR/program
}

teardown() {
	[ -z "${daemon-}" ] || kill "$daemon"
}

@test "the library needs libc alone" {
	[ "$(objdump -p "$PREFIX/lib/libbloomwall.so" | awk '$1 == "NEEDED" { print $2 }')" = libc.so.6 ]
}

@test "both libraries export the header's functions and nothing else" {
	declared=$(grep -oP '^\w+ \Kbloomwall_\w+(?=\()' userspace/client/bloomwall.h | sort)
	[ "$(nm -D --defined-only "$PREFIX/lib/libbloomwall.so" |
		awk '$2 != "A" { print sub(/@@BLOOMWALL_[0-9]+$/, "") ? $3 : "unversioned" }' | sort)" = "$declared" ]
	[ "$(nm -g --defined-only "$PREFIX/lib/libbloomwall.a" | awk '$3 { print $3 }' | sort)" = "$declared" ]
}

@test "C++ can use the header" {
	c++ -x c++ -Wall -Wextra -pedantic -Werror - "${flags[@]}" -o "$program" <<-END
		#include <bloomwall.h>
		int main() { bloomwall *handle; return bloomwall_open_file(&handle, "/") >= 0; }
	END
	"$program"
}

@test "the example daemon turns away a listed client and greets another" {
	cc userspace/example/doorman.c "${flags[@]}" -o "$program"
	echo 127.0.0.7 | bloomwall build - -o "$program.filter"
	"$program" :: 2525 "$program.filter" 3>&- &
	daemon=$!
	timeout 20 sh -c 'until ss -Hltn | grep -q :2525; do sleep 0.05; done'
	[[ $(busybox nc 127.0.0.1 2525) == "220 "* ]]
	[[ $(ip route replace local 127.0.0.1 dev lo src 127.0.0.7 table local
	busybox nc 127.0.0.1 2525) == "554 "* ]]
}

@test "the manual's Python tells listed, clear and an error apart" {
	echo 11.0.0.7 | bloomwall load -
	{
		recipe python daemons.md |
			sed 's/open_device(ctypes.byref(handle)/open_pins(ctypes.byref(handle), None/'
		echo 'print(is_blocked("11.0.0.7"), is_blocked("2a00::1"), flush=True); is_blocked("x")'
	} >"$program"
	run python3 "$program"
	[[ $output == "True False"*"Invalid argument" ]]
}
