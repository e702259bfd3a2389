#!/usr/bin/env bats
# `update`, against a server on loopback.
# shellcheck disable=SC2154 # feeds.bash sets www, http, https and certificate

load operations
load loopback

# The feed "a" lists 203.0.113.1 to .200 and "b" lists 192.0.2.1. Arguments are keys of "a".
two_feeds() {
	rm -f "$www"/*
	seq -f 203.0.113.%g 200 >"$www/a"
	echo 192.0.2.1 >"$www/b"
	config "[list a]" "url = ${url-$http/a}" "$@" "[list b]" "url = $http/b"
}

# survives MESSAGE: "a" fails and keeps its entries, also over a reboot, while "b" moves on.
survives() {
	local moved=192.0.2.$((++round + 1))
	echo "$moved" >"$www/b"
	run -2 bloomwall update
	said "$1"
	blocked 203.0.113.200 "$moved"
	run -0 bloomwall status
	said "FAILED"
	said "$1"
	bloomwall unload
	bloomwall load
	shows '[.lists[0].entries, (.configured[] | .failure != null)]' '[200,true,false]'
}

@test "a feed is fetched once, and again only when it has changed" {
	two_feeds
	echo no-etag >"$www/b.fault"
	bloomwall update
	blocked 203.0.113.200 192.0.2.1
	run -0 bloomwall update
	said "a: unchanged"
	echo 203.0.113.201 >>"$www/a"
	bloomwall update
	blocked 203.0.113.201
	answers /a "200 304 200"
	answers /b "200 304 304"
}

@test "a lost copy or a new URL is fetched in full" {
	two_feeds
	bloomwall update
	rm state/default/feeds/a/list
	sed -i 's|/b$|/b?new|' bloomwall.conf
	bloomwall update
	answers /a "200 200"
	answers '/b?new' 200
}

@test "a redirect is followed, and a long URL arrives whole" {
	query="?key=$(printf %03000d 7);x"
	url=$http/moved$query two_feeds
	echo /a >"$www/moved.fault"
	bloomwall update
	blocked 203.0.113.200
	answers "/moved$query" 302
}

@test "the last good copy stays through 404, 500, a cut-off body, a stall and a loop" {
	two_feeds "timeout = 1s"
	bloomwall update
	seq -f 203.0.113.%g 150 >"$www/a"
	for fault in "404:status 404" "500:status 500" "206:status 206" "cut:100 bytes" \
		"stall:timed out" "/a:redirects over 5"; do
		echo "${fault%:*}" >"$www/a.fault"
		survives "${fault#*:}"
	done
	rm "$www/a.fault"
	bloomwall update
	clear 203.0.113.200
	shows '[.configured[].failure]' '[null,null]'
}

@test "the last good copy stays through a page, an empty, shrunken, poisoned or huge body" {
	two_feeds "max-size = 8K"
	bloomwall update
	echo 0.0.0.0/1 >>"$www/a"
	survives "newly covers"
	printf '<!DOCTYPE html>\n<html>192.0.2.99</html>\n' >"$www/a"
	survives "HTML"
	: >"$www/a"
	survives "now empty"
	echo 203.0.113.1 >"$www/a"
	survives "lost over half"
	seq -f 203.0.113.%g 200 | sed 'p;p;p;p' >"$www/a"
	survives "max-size"
}

# first_download URL "WORD..." [MESSAGE]: the server sends it so. With a MESSAGE, it is refused.
first_download() {
	url=$1/moved two_feeds "ca-file = $certificate"
	seq -f "203.0.113.1 # %g" 20000 >"$www/a"
	echo /a >"$www/moved.fault"
	echo "send $2" >"$www/a.fault"
	rm -rf state/default/feeds/a
	run "-$((${#3} ? 2 : 0))" bloomwall update
	said "${3-a: fetched}"
	if [[ ${3-} ]]; then
		[[ ! -e state/default/feeds/a/list ]]
	else
		cmp "$www/a" state/default/feeds/a/list
	fi
}

@test "a whole body is taken however its end is shown" {
	for words in "" chunked gzip "gzip chunked" "gzip length"; do
		first_download "$http" "$words"
	done
	for words in close-notify chunked gzip length; do
		first_download "$https" "$words"
	done
}

@test "a first download is refused if its encoding, chunks, TLS or last line show a cut" {
	first_download "$http" cut "within a line"
	first_download "$http" headless "within a line"
	first_download "$http" "chunked unfinished" "transfer closed"
	first_download "$http" "gzip cut" "compressed download is cut off"
	first_download "$http" "gzip cut length" "compressed download is cut off"
	first_download "$http" "brotli length" "not asked for"
	first_download "$https" "" "broke off TLS"
}

@test "max-size counts what a compressed body unpacks to" {
	two_feeds "max-size = 2K"
	echo "send gzip length" >"$www/a.fault"
	run -2 bloomwall update
	said max-size
}

@test "the download runs as nobody, with no capability, and ends with its update" {
	two_feeds
	echo stall >"$www/a.fault"
	bloomwall update 3>&- &
	eventually grep -qs ' /a$' "$www/log"
	eventually test -e state/default/feeds/b/candidate
	fetcher=$(pgrep -o -P "$(pgrep -P $!)")
	run -0 cat "/proc/$fetcher/status"
	kill -KILL $!
	said $'Uid:\t65534\t65534\t65534\t65534\nGid:\t65534\t65534\t65534\t65534'
	said $'CapPrm:\t0000000000000000'
	said $'NoNewPrivs:\t1'
	eventually test ! -e "/proc/$fetcher/fd/1"
}

@test "a resolver that never answers does not outlast the timeout" {
	url=http://feeds.test/a two_feeds "timeout = 1s"
	printf '%s\n' "nameserver 127.0.0.1" "options timeout:30" >resolv.conf
	socat -u udp-recv:53,bind=127.0.0.1 /dev/null 3>&- &
	eventually grep -q ':0035 ' /proc/net/udp
	run unshare --mount sh -c 'mount --bind resolv.conf /etc/resolv.conf && timeout 20 bloomwall update'
	kill $!
	said "Resolving timed out"
}

@test "--force=NAME takes that list alone" {
	two_feeds
	bloomwall update
	echo 203.0.113.1 >"$www/a"
	: >"$www/b"
	run -2 bloomwall update --force=a
	clear 203.0.113.200
	blocked 192.0.2.1
	bloomwall update --force
	clear 192.0.2.1
}

@test "a copy with many bad lines that was forced in loads again, and a damaged one is mended" {
	two_feeds
	echo rubbish >>"$www/b"
	bloomwall update --force=b
	bloomwall unload
	echo rubbish >state/default/feeds/a/list
	run -2 bloomwall service start
	blocked 192.0.2.1
	bloomwall update
	blocked 203.0.113.200
}

@test "TLS is verified, by authority and by name" {
	url=$https/a two_feeds
	run -2 bloomwall update
	said "certificate"
	url=${https/127.0.0.1/localhost}/a two_feeds "ca-file = $certificate"
	run -2 bloomwall update
	said "name 'localhost'"
	url=$https/a two_feeds "ca-file = /no/such/file"
	run -2 bloomwall update
	said "/no/such/file: No such file"
	clear 203.0.113.200
	url=$https/a two_feeds "ca-file = $certificate"
	bloomwall update
	blocked 203.0.113.200
}

@test "a redirect may lead to https, but neither back to http nor to a file" {
	url=$http/first two_feeds "ca-file = $certificate"
	echo "$https/a" >"$www/first.fault"
	bloomwall update
	echo "$http/third" >"$www/a.fault"
	cp "$www/a" "$www/third"
	survives "from https to http"
	run -1 grep third "$www/log"
	echo "file://$www/third" >"$www/first.fault"
	survives '"file"'
}

@test "a download frees nothing that another list blocks, and takes no local address" {
	two_feeds
	printf '%s\n' 'allow 192.0.2.1;' 'deny 203.0.113.1;' 'deny 172.17.0.2;' >"$www/a"
	bloomwall update
	blocked 192.0.2.1 203.0.113.1
	clear 172.17.0.2
	shows .allowlist_entries 0
}

@test "lists that were loaded by hand or are on trial stay" {
	two_feeds
	echo 198.51.100.1 | bloomwall load -
	run -2 bloomwall update
	said "loaded by hand"
	blocked 198.51.100.1
	bloomwall load --try 1m
	echo 192.0.2.2 >"$www/b"
	run -2 bloomwall update
	said "on trial"
	clear 192.0.2.2
	bloomwall confirm
	bloomwall update
	blocked 192.0.2.2
}

@test "with no list enabled, update removes the configured lists and leaves others alone" {
	two_feeds
	bloomwall update
	config "interfaces = eth0"
	bloomwall update
	clear 192.0.2.1
	echo 192.0.2.1 | bloomwall load -
	bloomwall update
	blocked 192.0.2.1
}

@test "a stalled feed holds no other up, and a killed update leaves nothing to pile up" {
	two_feeds
	bloomwall update
	echo stall >"$www/a.fault"
	for round in 2 3 4; do
		echo "192.0.2.$round" >"$www/b"
		bloomwall update 3>&- &
		eventually cmp -s "$www/b" state/default/feeds/b/candidate
		kill -KILL $!
		wait $! || true
	done
	blocked 203.0.113.200
	rm "$www/a.fault"
	timeout 10 bloomwall update
	blocked 203.0.113.200 192.0.2.4
	run -0 find state -name '.*'
	[[ -z $output ]]
}

@test "an update killed at any moment leaves a whole copy that the next one mends" {
	two_feeds
	bloomwall update
	for round in {1..20}; do
		{ seq -f 203.0.113.%g 200 && echo "198.51.100.$round"; } >"$www/a"
		timeout --foreground -s KILL "$((round * 2))e-3" bloomwall update || true
		blocked 203.0.113.200
		(($(wc -l <state/default/feeds/a/list) >= 200))
	done
	bloomwall update
	blocked 198.51.100.20
}

@test "more feeds than run at once all arrive, and the copy of a removed one goes" {
	two_feeds
	printf "[list more%d]\nurl = $http/b\n" {1..20} >>bloomwall.conf
	bloomwall update
	shows '.lists | length' 22
	two_feeds
	bloomwall update
	[[ $(echo state/default/feeds/*) == "state/default/feeds/a state/default/feeds/b" ]]
}
