#!/usr/bin/env bats
# A feed whose server is listed or banned, fetched across the filter.
# shellcheck disable=SC2154 # bats sets output, and feeds.bash the rest

load network
load feeds

# on_peer URL KEY...: serves the feed "a" from the peer, and filters eth0.
on_peer() {
	serve_feeds :: nsenter --net=/run/netns/peer
	started+=("$(<"$www/../pid")")
	export BLOOMWALL_CONFIG=$PWD/bloomwall.conf BLOOMWALL_STATE_DIR=$PWD/state
	printf '%s\n' "[list a]" "url = ${1/PORT/$plain}" "timeout = 20s" "${@:2}" >bloomwall.conf
	cat six seven >"$www/a"
	resolving bloomwall update
	bloomwall attach eth0
}

resolving() {
	echo "203.0.113.6 mirror.test" >hosts
	unshare --mount sh -c 'mount --bind hosts /etc/hosts && exec "$@"' - "$@"
}

is_corrected() {
	is_dropped 203.0.113.7
	printf '%s\n' 198.51.100.{1,2} >"$www/a"
	resolving bloomwall update
	verdicts "clear blocked" 203.0.113.7 198.51.100.1
	[[ $(bloomwall bans) != *update* ]]
}

@test "a feed that lists its own server can be corrected, over IPv4" {
	on_peer http://203.0.113.7:PORT/a
	is_corrected
}

@test "so it can over IPv6, with a redirect to a name that is listed and banned" {
	on_peer 'http://[2001:db8::7]:PORT/a'
	cp "$www/a" "$www/b"
	echo "http://mirror.test:$plain/b" >"$www/a.fault"
	bloomwall add 203.0.113.6
	echo 198.51.100.1 >>"$www/b"
	resolving bloomwall update
	verdicts blocked 198.51.100.1
}

@test "only the download's own connection passes, and only while it runs" {
	on_peer http://203.0.113.7:PORT/a
	echo stall >"$www/a.fault"
	start bloomwall update
	eventually answers /a "200 200"
	run -0 bloomwall bans
	[[ ${#lines[@]} == 1 && $output == "tcp 203.0.113.7:$plain -> 192.0.2.1:"*allow*for=*"owner=update"* ]]
	is_dropped 203.0.113.7
	run ! socat -u /dev/null "TCP:203.0.113.7:$plain,connect-timeout=0.2"
	stop_feeds
	wait "${started[1]}" || true
	[[ -z $(bloomwall bans) ]]
}

@test "a list of destinations does not stop its own download either" {
	on_peer http://203.0.113.7:PORT/a "match = both"
	run ! ping -nq -c 1 -W 0.05 203.0.113.7
	is_corrected
}

@test "nor does an inverted list that leaves its server out" {
	on_peer http://203.0.113.7:PORT/a "[list only]" "file = $PWD/six" "invert = yes" "match = both"
	echo 203.0.113.6 >"$www/a"
	bloomwall update
	echo 2001:db8::6 >>"$www/a"
	is_dropped 203.0.113.7
	bloomwall update
	verdicts blocked 2001:db8::6
}
