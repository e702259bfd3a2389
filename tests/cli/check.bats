#!/usr/bin/env bats
# The report of `check`, bad lines, bad downloads and the limits.
# shellcheck disable=SC2154 # bats sets stderr

load lists

@test "the report gives duplicates, the widest prefixes and the local blocks touched" {
	list 192.0.2.1 192.0.2.1 192.0.2.0/24 10.1.2.3 100.0.0.0/8 fe80::/64 198.51.100.7/24
	reads "plain 16777729 18446744073709551616 0"
	gives '[.entries, .duplicates, .masked_entries]' '[7,1,1]'
	gives .widest '["100.0.0.0/8","192.0.2.0/24","198.51.100.0/24","fe80::/64"]'
	gives .local_blocks '["10.0.0.0/8","100.64.0.0/10","fe80::/10"]'
	said 'list:7: host bits are set; read as 198.51.100.0/24'
	run -0 bloomwall check list
	[[ $output == *"widest          100.0.0.0/8 (line 5)"* ]]
}

@test "directories, gzip, stdin and names add up to one report" {
	mkdir feeds
	hosts 2 >feeds/a
	hosts 3 | gzip >feeds/b.gz
	echo junk >feeds/.hidden
	reads "plain 4 0 0" feeds piped=- < <(hosts 4)
	gives '[.duplicates, .lists[].name]' '[5,"a","b.gz","piped"]'
	refuses 'both named "a"' feeds feeds/a
	refuses 'only once' a=- b=-
	refuses 'cannot read missing' missing
}

@test "files as editors save them read the same" {
	printf '\xef\xbb\xbf 192.0.2.1 \r\n\r\n\t2001:DB8::1\xc2\xa0\r\n# caf\xe9\r\n\xef\xbb\xbf192.0.2.2' >list
	reads "plain 2 1 0"
}

@test "each kind of bad line is skipped, counted and shown with its place" {
	for bad in 404 203.0.113 example.com 192.0.2.9-192.0.2.1 192.0.2.0/255.0.255.0 203.0.113.0/2 \
		203.0.113.1203.0.113.2 '203.0.113.1 203.0.113.2' '203.0.113.0 /24' '127.0.0.1 example.com'; do
		{ hosts 9 && echo "$bad"; } >list
		reads "plain 9 0 1"
		said "list:10: skipped \"$bad\""
	done
}

@test "over a tenth of bad lines refuses a file, unless forced" {
	{ hosts 53 && seq 6; } >list
	refuses '6 of 59 lines are bad'
	reads "plain 53 0 6" --force list
	[[ $(grep -c 'skipped "' <<<"$stderr") == 5 ]]
}

@test "a title and a footer are no bad lines, but words alone are no list" {
	list 'Our list' 'Updated on 1 May 2024' 192.0.2.1 'End of the list'
	reads "plain 1 0 3"
	list 'Too many requests'
	refuses 'no line is an entry'
	list '{"error": "too many requests"}'
	refuses 'holds no address'
}

@test "an empty file, or one of comments, is an empty list" {
	: >list
	reads "plain 0 0 0"
	list '; none today'
	reads "plain 0 0 0"
	list '[]'
	reads "JSON 0 0 0"
}

@test "HTML is refused even by force, at the start or after entries" {
	list '' '<!DOCTYPE html>' 192.0.2.1
	refuses HTML --force list
	refuses HTML --force --text list
	{ hosts 99 && echo '<html><body>Bad gateway'; } >list
	refuses 'list:100: an HTML page' --force list
}

@test "binary files and UTF-16 with no mark are refused even by force" {
	{ hosts 99 && printf '\0\0'; } >list
	refuses binary --force list
	printf 'PK\3\4' >list
	refuses 'cut-off or encrypted archive' --force list
	for encoding in UTF-16LE UTF-16BE; do
		hosts 3 | iconv -t "$encoding" >list
		refuses UTF-16 --force list
	done
}

@test "a filter file is named as one" {
	hosts 1 | bloomwall build - -o list
	refuses 'list is a filter file'
}

@test "cut-off gzip, JSON and CSV are refused even by force" {
	hosts 200 | gzip | head -c -3 >list
	refuses 'cut-off gzip' --force list
	for json in '["192.0.2.1",' '{"ip": "192.0.2.1"}\n{"ip": "192.0' '{"ip": "192.0.2.1"}\n{'; do
		printf '%b' "$json" >list
		refuses 'cut off' --force list
	done
	list '"a","192.0.2.1"' '"b","192.0.2.2'
	refuses 'list:2: a quote is never closed' --force list
}

@test "gzip files that were joined read as one, and other data after them is damage" {
	{ hosts 2 | gzip && gzip <<<198.51.100.1; } >list
	reads "plain 3 0 0"
	echo 198.51.100.2 >>list
	refuses 'damaged gzip' --force list
}

@test "control characters never reach the terminal" {
	{ hosts 20 && printf '\033[2J\xc2\x9bwiped\a\n'; } >list
	reads "plain 20 0 1"
	said '"\x1b[2J\xc2\x9bwiped\x07"'
}

@test "past a limit, a file is refused within 100 MB of memory" {
	[[ $BUILD != */sanitized ]] || skip "ASan reserves more address space than any cap"
	capped() (ulimit -v 100000 && bloomwall check "$@")
	run -2 capped - < <(yes 1 | tr -d '\n')
	[[ $output == *"longer than the limit of 16 MiB"* ]]
	run -2 capped - < <(yes '[')
	[[ $output == *"deeper than the limit of 64"* ]]
	run -2 capped - < <(printf '["' && yes 1 | tr -d '\n')
	[[ $output == *"longer than the limit of 1 MiB"* ]]
	yes 192.0.2.1 | head -c 80000000 | gzip >list
	run -2 capped list
	[[ $output == *"expands past the limit"* ]]
	run -2 capped - < <(cat list)
	[[ $output == *"expands past the limit"* ]]
}

@test "256 columns are searched for addresses, and no more" {
	list "$(printf 'x,%.0s' {1..255})192.0.2.1"
	reads "CSV 1 0 0"
	list "$(printf 'x,%.0s' {1..256})192.0.2.1"
	refuses 'first 256 columns'
}

@test "a dump may have 4096 sets, and no more" {
	{ seq -f 'create s%g hash:ip' 4096 && echo add s4096 192.0.2.1; } >list
	reads "ipset 1 0 0" --set s4096 list
	echo create s4097 hash:ip >>list
	refuses 'limit of 4096 sets' --set s4096 list
}

@test "exceptions may overlap entries 20 million times, and no more" {
	{ yes 'deny 192.0.2.0/24;' | head -n 5000 && yes 'allow 192.0.2.1;' | head -n 4001; } >list
	reads "nginx 256 0 0"
	echo 'allow 192.0.2.1;' >>list
	refuses 'past the limit of 20000000 times'
}

@test "there may be 1000 lists with names of 95 bytes, and no more" {
	mkdir feeds
	touch feeds/{1..1000}
	hosts 1 >list
	reads "plain 0 0 0" feeds
	refuses 'at most 1000 lists' feeds list
	reads "plain 1 0 0" "$(printf 'n%.0s' {1..95})=list"
	refuses '1 to 95 bytes' "$(printf 'n%.0s' {1..96})=list"
}

@test "a slow read shows progress on a terminal" {
	run -0 script -qec '{ seq -f "# %g" 30000; sleep 1; echo 192.0.2.1; } | bloomwall check -' /dev/null
	[[ $output == *"reading stdin: "* ]]
}
