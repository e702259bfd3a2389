#!/usr/bin/env bats

@test "the demo drops the listed sources, passes the others and cleans up" {
	bats_require_minimum_version 1.5.0
	run -0 tests/demo/run
	[[ $output =~ blocklist.txt\ +4\ +9\  ]]
	run -2 bloomwall status
}
