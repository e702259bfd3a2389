# Starting `bloomwall serve` and the servers in front of it, and asking them.
# shellcheck shell=bash disable=SC2034 # the tests use the addresses

http=/run/bloomwall-http.sock
listed=203.0.113.7
clear=203.0.113.8

# launch COMMAND...: a daemon, which stop_launched ends. Its output goes to $log.
launch() {
	log=$BATS_TEST_TMPDIR/log
	"$@" >>"$log" 2>&1 3>&- &
	launched+=($!)
}

stop_launched() {
	((${#launched[@]} == 0)) || kill "${launched[@]}" 2>/dev/null || true
	((${#launched[@]} == 0)) || wait "${launched[@]}" || true
	launched=()
}

# await_listener PATH-OR-PORT
await_listener() {
	local deadline=$((SECONDS + 30))
	until [[ $(ss -Hlnxt) == *[:\ ]"$1 "* ]]; do
		((SECONDS < deadline)) || { cat "$log" && return 1; }
		sleep 0.02
	done
}

start_serve() {
	launch bloomwall serve --http $http --postfix 8413 "$@"
	await_listener 8413
}

load_listed() {
	printf '%s\n' $listed 2001:db8::7 | bloomwall load --bogons - >/dev/null
}

# status URL [CURL-OPTION...]
status() {
	curl -gs --noproxy '*' -m 30 -o "$BATS_TEST_TMPDIR/body" -w '%{http_code}' "$@"
}

# check QUERY [CURL-OPTION...]
check() {
	status "http://serve/check$1" --unix-socket $http "${@:2}"
}

# policy ADDRESS...: one connection, and the first word of each action.
policy() {
	printf 'request=smtpd_access_policy\nclient_address=%s\nsender=\n\n' "$@" |
		socat -t 30 - TCP:127.0.0.1:8413 | sed -nE 's/^action=(\w+).*/\1/p' | xargs
}

# recipe LANGUAGE PAGE [N]: the page's blocks in that language, or only the Nth.
recipe() {
	awk -v start="\`\`\`$1" -v only="${3-}" '/^```/ { inside = $0 == start && (++n == only || !only); next } inside' "docs/$2"
}
