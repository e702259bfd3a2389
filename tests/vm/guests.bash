# shellcheck shell=bash
# For the suites that pass on what a guest reports.

# The test programs that every kernel runs, within a build.
programs=(tests/xdp/*_test.c tests/vm/*_test.c)
programs=("${programs[@]%.c}")

# run_on LABEL ARGUMENT...: tests/vm/boot with those arguments, and LABEL in each line of its TAP.
run_on() {
	tests/vm/boot "${@:2}" 2>&1 |
		sed -uE "s/^((not )?ok( [0-9]+)?)( -)? /\1 - $1: /; t; s/^(# )?/# $1: /"
	((PIPESTATUS[0])) && echo -n "not "
	echo "ok - $1: the guest ends in good order, with no kernel warning or taint"
}
