#!/usr/bin/env bats
# The limits of a list file that take gigabytes to reach. `make test-soak` runs these.

load ../cli/lists

@test "a file of over 250 million entries is refused" {
	refuses 'limit of 250000000 entries' - < <(yes 1.0.0.1 | head -n 251000000)
}

@test "a file of over 16 GiB is refused" {
	refuses 'limit of 16 GiB' - < <(yes "$(printf '#%4000s' '')" | head -c 17G)
}

@test "a file of over 4 billion lines is refused" {
	refuses '4000000000 lines' - < <(yes '' | head -c 4001000000)
}
