#!/usr/bin/env bats
# Choosing rows by a list of AS numbers, from a file or from a feed on loopback.
# shellcheck disable=SC2154 # bats sets output, and loopback.bash the server's variables

load operations
load loopback

# The table gives 203.0.113.N to the AS 64500 + N. The AS 64999 is a quarter of all addresses.
table() {
	echo network,asn
	for n in 1 2 3; do
		echo "203.0.113.$n,$((64500 + n))"
	done
	echo 64.0.0.0/2,64999
}

# only 1|2: of the first two, that address is blocked.
only() {
	blocked "203.0.113.$1"
	clear "203.0.113.$((3 - $1))" 64.0.0.1
}

@test "AS numbers are read from lines, a table or JSON, and add to --asn" {
	table >table.csv
	for text in '; ours\nAS64501 ; XA | Example, Inc.\nas64502' 'Bad networks\n64501 # 64999\n64502 Example 7' 'AS64501,AS64502' \
		'rank,ASN,name\n64999,"64501",x\n2,64502,y' '[64501, "AS64502"]' \
		'{"asn":64501,"rir":"x"}\n{"asn":64502}\n{"type":"metadata","records":64999}'; do
		printf '%b\n' "$text" >numbers
		bloomwall load --asn-list numbers table.csv
		blocked 203.0.113.{1,2}
		clear 203.0.113.3 64.0.0.1
	done
	bloomwall load --asn-list numbers --asn 64503 table.csv
	blocked 203.0.113.{1,2,3}
	echo '64999 64501' >numbers
	run -2 bloomwall check --asn-list numbers table.csv
	said 'a line has two numbers'
	echo '# none today' >numbers
	run -2 bloomwall check --force --asn-list numbers table.csv
	said 'numbers: it holds no AS number'
	run -2 bloomwall check --asn-list "$http/numbers" table.csv
	said 'belongs in a [list NAME]'
}

@test "the timer follows an asn-list that is a file" {
	table | tee table.csv >"$www/table"
	for source in "file = $PWD/table.csv" "url = $http/table"; do
		echo AS64501 >numbers
		config "[list a]" "$source" "asn-list = $PWD/numbers"
		bloomwall update
		only 1
		echo AS64502 >numbers
		bloomwall update --due
		only 2
	done
}

@test "an asn-list that is a feed is refreshed, guarded and kept like one" {
	table | tee table.csv >"$www/table"
	for source in "file = $PWD/table.csv" "url = $http/table"; do
		echo AS64501 >"$www/numbers"
		config "[list a]" "$source" "asn-list = $http/numbers"
		bloomwall update a
		only 1
		printf 'AS64502\nAS64503\n' >"$www/numbers"
		rm state/default/feeds/a/confirmed.asn # as if it had never been asked for
		bloomwall update --due
		only 2
		echo 'AS64999 ; all of a sudden' >"$www/numbers"
		run -2 bloomwall update a
		said 'newly covers'
		echo '<html>Bad gateway' >"$www/numbers"
		run -2 bloomwall update a
		said 'the download of a (asn-list): this is an HTML page'
		reboot_and_start
		only 2
	done
}

@test "a list may gain and lose its asn-list, whose server does not get the table's key" {
	table >"$www/table"
	echo AS64502 >"$www/numbers"
	echo 'Key: of-the-table' >headers
	config "[list a]" "url = $http/table" "header-file = $PWD/headers" "asn = 64501"
	bloomwall update
	config "[list a]" "url = $http/table" "header-file = $PWD/headers" "asn-list = $http/numbers"
	bloomwall update
	only 2
	grep -q '^/table .*of-the-table' "$www/heard"
	run -1 grep '^/numbers .*of-the-table' "$www/heard"
	config "[list a]" "url = $http/table" "asn = 64501"
	bloomwall load
	only 1
}
