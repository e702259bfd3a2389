# shellcheck shell=bash
# TAP for the scripts that run in a guest, where bats would start too many processes.

tests=0

# check NAME COMMAND...: one test. It ends at the first command in it that fails.
check() {
	local name=$1 log=/run/check.log status
	shift
	(
		set -e
		"$@"
	) >$log 2>&1
	status=$?
	((++tests, status)) && echo -n "not "
	echo "ok $tests - $name"
	((!status)) || sed 's/^/# /' $log
}

# expect PATTERN COMMAND...: its output, whatever its status, matches the glob.
expect() {
	local pattern=$1 output
	shift
	output=$("$@" 2>&1) || true
	# shellcheck disable=SC2053
	[[ $output == $pattern ]] && return
	echo "$*: expected '$pattern', got '$output'"
	return 1
}

# eventually COMMAND...: tries it for up to $patience seconds.
eventually() {
	local deadline=$((SECONDS + ${patience:-120}))
	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 1
	done
}

longer_than() {
	(($(wc -l <"$2") > $1))
}

# unanswered_during SOURCE TARGET COMMAND...: the namespace "peer" pings from before the command
# starts until after it ends, and gets no reply.
unanswered_during() {
	local log=/run/ping.$1 ping
	: >"$log"
	nsenter --net=/run/netns/peer ping -O -n -i "${interval:-0.01}" -w 900 -I "$1" "$2" >>"$log" &
	ping=$!
	shift 2
	eventually longer_than 2 "$log"
	"$@"
	eventually longer_than "$(($(wc -l <"$log") + 2))" "$log"
	kill -INT $ping
	wait $ping || true
	expect '*packets transmitted, 0 received*' tail -n 3 "$log"
}

plan() {
	echo "1..$tests"
}
