# What the tests of `check` share. Each runs in a folder of its own, on a file named "list".
# shellcheck shell=bash disable=SC2154 # bats sets status, output and stderr

setup() {
	bats_require_minimum_version 1.5.0
	# shellcheck disable=SC2034 # the tests use it
	samples=$PWD/tests/fuzz/seeds/lists
	cd "$BATS_TEST_TMPDIR" || return
}

list() {
	printf '%b\n' "$@" >list
}

hosts() {
	seq -f '192.0.2.%g' "$1"
}

# reads "FORM IPV4 IPV6 SKIPPED" [ARGUMENT...]
reads() {
	local expected=$1
	shift
	run -0 --separate-stderr bloomwall check --json "${@:-list}"
	[[ $(jq -r '"\(.form) \(.ipv4_addresses) \(.ipv6_addresses) \(.skipped_lines)"' <<<"$output") == "$expected" ]]
}

# refuses CAUSE [ARGUMENT...]
refuses() {
	local cause=$1
	shift
	run -2 --separate-stderr bloomwall check --json "${@:-list}"
	[[ -z $output ]] && said "$cause"
}

said() {
	[[ $stderr == *"$1"* ]]
}

# gives FILTER JSON: a part of the last report.
gives() {
	[[ $(jq -c "$1" <<<"$output") == "$2" ]]
}
