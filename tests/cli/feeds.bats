#!/usr/bin/env bats
# Feeds with keys, quotas, dates and several sources, against a server on loopback.
# shellcheck disable=SC2154 # bats sets output, and operations.bash top

load operations
load loopback

secret=s3cr3t-0123456789abcdef

# feed KEY...: the list "a", which holds 203.0.113.1.
feed() {
	rm -f "$www"/*
	echo 203.0.113.1 >"$www/a"
	config "[list a]" "url = ${url-$http/a}" "$@"
}

requests() {
	[[ $(wc -l <"$www/log") == "$1" ]]
}

# heard PATH PATTERN, or with ! before the pattern, not.
heard() {
	local line
	line=$(grep "^$1 " "$www/heard" | tail -n 1)
	[[ $line ]]
	if [[ $2 == ! ]]; then
		[[ $line != *$3* ]]
	else
		[[ $line == *$2* ]]
	fi
}

# Moves what is noted of the requests for a list into the past.
time_passes() {
	python3 - "state/default/feeds/$1/confirmed" "$2" <<-'END'
		import struct, sys
		with open(sys.argv[1], "r+b") as file:
		    file.seek(-32, 2)
		    times = struct.unpack("3q", file.read(24))
		    file.seek(-32, 2)
		    file.write(struct.pack("3q", *(time and time - int(sys.argv[2]) for time in times)))
	END
}

@test "a header-file is sent as an editor saved it, and can replace the User-Agent" {
	feed "header-file = $PWD/headers"
	printf '\xef\xbb\xbf# ours\r\nKey: %s \r\n\r\nUser-Agent: ops@example.com' "$secret" >headers
	chmod 600 headers
	bloomwall update
	heard /a "Key=$secret User-Agent=ops@example.com"
	heard /a ! bloomwall/
}

@test "a bad header-file is named, is not quoted, and costs no request" {
	feed "header-file = $PWD/headers" "interval = 1h"
	run -2 bloomwall update
	said "headers: No such file"
	: >headers
	run -2 bloomwall update
	said "holds no header"
	printf 'Accept: text/plain\n%s\n' "$secret" >headers
	run -2 bloomwall update
	said "headers:2: write a header as Name: value"
	[[ $output != *$secret* && ! -e $www/log ]]
	echo "Key: $secret" >headers
	bloomwall update
}

@test "a key and a password follow a redirect on their own server, and to no other" {
	url=${http/\/\////user:$secret@}/first feed "header-file = $PWD/headers" "ca-file = $certificate"
	echo "Key: $secret" >headers
	echo /second >"$www/first.fault"
	for other in "$https" "${http/127.0.0.1/localhost}" "//localhost:${http##*:}"; do
		echo "$other/third" >"$www/second.fault"
		echo /a >"$www/third.fault"
		bloomwall update
		heard /second "Authorization=Basic*Key=$secret"
		for path in /third /a; do
			heard $path ! "$secret"
			heard $path ! Authorization
		done
	done
}

@test "no key or token shows in a message, the status, the metrics or the process list" {
	url="$http/a?format=plain&token=url-$secret" feed "header-file = $PWD/headers"
	echo "Key: head3r-fedcba9876543210" >headers
	for body in "Invalid token url-$secret" "203.0.113.1 head3r-fedcba9876543210" \
		$'203.0.113.1\nhead3r-fedcba9876543210' "{\"url-$secret\": x}"; do
		echo "$body" >"$www/a"
		bloomwall update >>shown 2>&1 || true
		{ bloomwall status; bloomwall status --json; bloomwall metrics; } >>shown 2>&1 || true
	done
	grep -q '\*\*\*\*\*\*' shown
	echo stall >"$www/a.fault"
	bloomwall update >>shown 2>&1 3>&- &
	eventually requests 5
	for pid in $(pgrep --ns $$ --nslist net bloomwall); do
		cat "/proc/$pid/cmdline" "/proc/$pid/environ" >>shown
	done
	kill $!
	grep -aq bloomwall-fetch shown
	run -1 grep -aE 's3cr3t|0123456789a|head3r|fedcba' shown
}

@test "an interval holds over restarts and failures, and a name overrides it" {
	feed "interval = 6h"
	bloomwall update
	bloomwall unload
	run -0 bloomwall update
	said "a: not due for"
	blocked 203.0.113.1
	time_passes a $((5 * 3600))
	bloomwall update --due
	requests 1
	time_passes a 3600
	echo 500 >"$www/a.fault"
	run -2 bloomwall update --due
	run bloomwall update --due
	requests 2
	shows '.configured[0].failure != null' true
	rm "$www/a.fault"
	bloomwall update a
	requests 3
	shows '.configured[0].failure' null
}

@test "--due leaves an hour between requests, plain update none, and NAME fetches that feed alone" {
	feed "[list b]" "url = $http/b"
	echo 203.0.113.2 >"$www/b"
	bloomwall update --due
	time_passes a 3500
	bloomwall update --due
	requests 2
	time_passes a 100
	bloomwall update --due
	requests 3
	bloomwall update
	requests 5
	bloomwall update b
	answers /b "200 304 304"
	requests 6
}

@test "a request that never left, or one noted under a clock far ahead, holds nothing back" {
	url=http://127.0.0.1:1/a feed "interval = 1d"
	run -2 bloomwall update --due
	run -2 bloomwall update --due
	said "cannot fetch a"
	feed "interval = 1d"
	bloomwall update
	time_passes a -100000
	bloomwall update --due
	requests 2
}

@test "Retry-After is kept to, as seconds or as a date" {
	for pause in 7200 "$(date -u -d '2 hours' '+%a, %d %b %Y %T GMT')"; do
		rm -rf state/default/feeds
		feed
		echo "429 $pause" >"$www/a.fault"
		run -2 bloomwall update
		said "status 429, and asks for a pause of"
		rm "$www/a.fault"
		time_passes a 7000
		run bloomwall update
		run bloomwall update --due
		requests 1
		time_passes a 200
		bloomwall update --due
		requests 2
	done
}

@test "a feed's age is that of its content, and past max-age it leaves the filter" {
	feed
	echo dated >"$www/a.fault"
	touch -d '30 days ago' "$www/a"
	for _ in 200 304; do
		bloomwall update
		shows '.configured[0].age_seconds / 86400 | round' 30
	done
	touch "$www/a"
	bloomwall update
	shows '.configured[0].age_seconds / 86400 | round' 30
	blocked 203.0.113.1
	echo "max-age = 7d" >>bloomwall.conf
	run bloomwall update
	clear 203.0.113.1
	run -1 bloomwall status --check
	echo 203.0.113.2 >>"$www/a"
	touch -d '1 hour ago' "$www/a"
	bloomwall update
	blocked 203.0.113.{1,2}
}

@test "a list has all of its urls or none, and keeps the copy of one that fails" {
	feed "url = $http/six"
	echo 404 >"$www/six.fault"
	run -2 bloomwall update
	said "cannot fetch a (url 2)"
	[[ ! -e state/default/feeds/a/list ]]
	rm "$www/six.fault"
	echo 2001:db8::1 >"$www/six"
	bloomwall update
	shows '[.lists[] | [.name, .entries]]' '[["a",2]]'
	echo 500 >"$www/six.fault"
	echo 203.0.113.2 >>"$www/a"
	run -2 bloomwall update
	blocked 203.0.113.2 2001:db8::1
	shows '.configured[0].failure != null' true
	rm "$www/six.fault"
	config "[list a]" "url = $http/six"
	bloomwall update
	bloomwall unload
	bloomwall load
	blocked 2001:db8::1
	clear 203.0.113.1
}

@test "lists from one URL cost one request, and one that is added later costs none" {
	feed "column = first" "interval = 1h" "[list b]" "url = $http/a" "column = second"
	printf '%s\n' first,second,third 203.0.113.1,203.0.113.2,203.0.113.3 >"$www/a"
	bloomwall update
	blocked 203.0.113.{1,2}
	clear 203.0.113.3
	printf '%s\n' "[list c]" "url = $http/a" "column = third" >>bloomwall.conf
	bloomwall update
	blocked 203.0.113.3
	bloomwall update b
	echo 203.0.113.4,203.0.113.5,203.0.113.6 >>"$www/a"
	bloomwall update a b c
	blocked 203.0.113.{4,5,6}
	answers /a "200 304 200"
}

@test "lists with different keys share no request" {
	feed "header-file = $PWD/one" "[list b]" "url = $http/a" "header-file = $PWD/two"
	echo "Key: one" >one
	echo "Key: two" >two
	bloomwall update
	[[ $(grep -o 'Key=...' "$www/heard" | sort | xargs) == "Key=one Key=two" ]]
}

@test "a refused download can be forced in with no further request" {
	feed "interval = 1d"
	seq -f 203.0.113.%g 200 >"$www/a"
	bloomwall update
	echo 203.0.113.1 >"$www/a"
	run -2 bloomwall update a
	blocked 203.0.113.200
	bloomwall update --force=a
	clear 203.0.113.200
	requests 2
}

# A warning to a full pipe keeps the command, and so its pool, waiting.
@test "a copy is parsed as nobody, by a process that has none of the command's maps or files" {
	feed
	bloomwall update
	bloomwall unload
	printf '%s\n' 203.0.113.{1..20} rubbish >state/default/feeds/a/list
	mkfifo full
	exec {full}<>full
	dd if=/dev/zero of=full oflag=nonblock bs=4096 2>/dev/null || true
	bloomwall load 2>full 3>&- &
	eventually pgrep -f -P $! '^bloomwall-parse$'
	pool=$(pgrep -f -P $! '^bloomwall-parse$')
	eventually grep -q $'^NoNewPrivs:\t1' "/proc/$pool/status"
	run -0 cat "/proc/$pool/status" "/proc/$pool/maps"
	files=$(readlink "/proc/$pool/fd/"*)
	kill -KILL $!
	exec {full}>&-
	said $'Uid:\t65534\t65534\t65534\t65534\nGid:\t65534\t65534\t65534\t65534'
	said $'CapPrm:\t0000000000000000'
	[[ $output != *bpf-map* ]]
	run -1 grep -vE '^(socket:|/dev/null)' <<<"$files"
}

@test "the history that 0.1.0 kept still makes the request conditional, and counts as one" {
	feed "interval = 1h"
	bloomwall update
	truncate -s 344 state/default/feeds/a/confirmed
	bloomwall update
	requests 1
	touch -d '61 minutes ago' state/default/feeds/a/confirmed
	bloomwall update
	answers /a "200 304"
}

@test "update says so when it deletes a copy" {
	feed
	bloomwall update
	config "[list b]" "url = $http/a"
	run -0 bloomwall update
	said "deleted the copy of a"
}

@test "a first download that is past its max-age is never loaded, and status says why" {
	feed "max-age = 7d"
	echo dated >"$www/a.fault"
	touch -d 2021-01-01 "$www/a"
	run -2 bloomwall update
	said max-age
	run -1 bloomwall status --check
	said max-age
	clear 203.0.113.1
	sed -i 's/7d/5000w/' bloomwall.conf
	bloomwall update
	blocked 203.0.113.1
	shows '.configured[0].failure' null
}

@test "the example's country and network lists work, from one download" {
	feed
	sed -n '/^\[list countries/,$p' "$top/packaging/bloomwall.conf" |
		sed "/^enabled/d; s|https://iptoasn.com/data|$http|" >bloomwall.conf
	printf '%s\t%s\t%s\t%s\tExample\n' 203.0.113.0 203.0.113.63 64500 XA 203.0.113.64 203.0.113.127 64496 XC \
		203.0.113.128 203.0.113.191 64501 XC 2001:db8:: 2001:db8::ffff 64497 XB |
		gzip >"$www/ip2asn-combined.tsv.gz"
	bloomwall update
	requests 1
	blocked 203.0.113.{1,65} 2001:db8::1
	clear 203.0.113.129
}
