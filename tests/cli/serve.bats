#!/usr/bin/env bats
# `bloomwall serve`, asked directly.
# shellcheck disable=SC2154 # serve.bash and bats set the variables

bats_require_minimum_version 1.5.0
load serve

setup() {
	load_listed
}

teardown() {
	stop_launched
	bloomwall unload >/dev/null 2>&1
}

@test "HTTP takes the address from the query or the header" {
	start_serve
	[ "$(check "?ip=$listed") $(check "?ip=$clear")" = "403 204" ]
	[ "$(check "" -H "x-real-ip: $listed") $(check "" -H "X-Real-IP: $clear")" = "403 204" ]
	[ "$(check "?flag&ip=2001%3Adb8%3A%3A7") $(check "?ip=::ffff:$listed" --head)" = "403 403" ]
}

@test "no second address lets a listed client in" {
	start_serve
	[ "$(check "?ip=$clear" -H "X-Real-IP: $listed")" = 403 ]
	[ "$(check "?ip=$listed&ip=$clear" -H "X-Real-IP: nonsense")" = 403 ]
	[ "$(check "" -H "X-Real-IP: $clear" -H "X-Real-IP: $listed")" = 403 ]
}

# forwarded LINE...: the answer to a request with these lines of X-Forwarded-For.
forwarded() {
	check "" "${@/#/-HX-Forwarded-For: }" -H "X-Real-IP: $listed"
}

@test "of forwarded addresses, the last that is no trusted proxy's counts" {
	start_serve --client-header x-forwarded-for --trusted-proxy 192.0.2.0/24,2001:db8:f::/48 \
		--trusted-proxy 198.51.100.1
	bloomwall add 192.0.2.9
	for forged in $clear $listed 192.0.2.1 unix: nonsense "" "$clear,"; do
		[ "$(forwarded "$forged, $listed") $(forwarded "$forged, $clear")" = "403 204" ]
		[ "$(forwarded "$forged,$listed , 198.51.100.1,::ffff:192.0.2.9")" = 403 ]
		[ "$(forwarded "$forged" "$listed" 2001:db8:f::1) $(forwarded "$forged" "$clear" 192.0.2.9)" = "403 204" ]
	done
	[ "$(forwarded "$listed:5000") $(forwarded "[2001:db8::7]:5000") $(forwarded 192.0.2.9)" = "403 403 204" ]
	[ "$(forwarded "$clear, nonsense") $(forwarded "$clear $clear") $(forwarded)" = "400 400 400" ]
	for option in --client-header={,X-Real-IP:,Forwarded} --trusted-proxy={,cdn.test,'tcp * -> *:80'}; do
		run -2 bloomwall serve "$option"
		[[ $output == *"${option%=*}: "* ]]
	done
}

@test "port rules apply to the port that the client reached" {
	printf '%s\n' "tcp $clear -> *:25" 'tcp *:0-1023 -> *' 'tcp * -> 198.51.100.1:465' "$listed" |
		bloomwall load -
	bloomwall add --ports tcp/443 2001:db8::7
	bloomwall allow --ports tcp/80 "$listed"
	start_serve
	[ "$(check "?ip=$clear&port=25") $(check "?ip=$clear&port=80") $(check "?ip=$clear&port=")" = "403 204 204" ]
	[ "$(check "?port=443&ip=2001:db8::7") $(check "?port=25&ip=::ffff:$clear")" = "403 403" ]
	[ "$(check "?ip=$listed&port=80") $(check "?ip=$listed&port=80&port=81")" = "204 403" ]
	[ "$(check "?ip=$clear&port=65536") $(check "?ip=$clear&port=http")" = "400 400" ]
	local port=$clear$'\n'server_port
	[ "$(policy "$port=25" "$port=587" "$port=465" "$clear")" = "REJECT DUNNO DUNNO DUNNO" ]
	[ "$(policy "$port=465"$'\n'server_address=198.51.100.1 "$port=587"$'\n'client_port=20)" = "REJECT REJECT" ]
}

@test "a bad request is told what is wrong" {
	start_serve
	for query in "" "?ip=" "?ip=host.test" "?ip=$clear/32" "?ip=$clear%00x" "?zip=$clear"; do
		[ "$(check "$query")" = 400 ]
		grep -q X-Real-IP "$BATS_TEST_TMPDIR/body"
	done
	[ "$(check "s?ip=$clear") $(check "?ip=$clear" -d x)" = "404 405" ]
	[[ $(printf 'nonsense\r\n\r\n' | socat -t 30 - UNIX:"$http",shut-none) == "HTTP/1.1 400 "* ]]
	[ "$(policy "" host.test "$clear")" = "DEFER_IF_PERMIT DEFER_IF_PERMIT DUNNO" ]
}

@test "Postfix's requests are answered in order, each on its own" {
	start_serve
	[ "$(policy "$listed" "$clear" 2001:db8::7 unknown)" = "REJECT DUNNO REJECT DUNNO" ]
	[[ $(printf 'client_address=%s\r\n\r\nsender=\n\n' "$clear" | socat -t 30 - TCP:127.0.0.1:8413) == \
		action=DUNNO$'\n\n'action=DEFER_IF_PERMIT* ]]
}

@test "bans, allowances and reloads show at once" {
	start_serve
	bloomwall add "$clear"
	[ "$(check "?ip=$clear") $(policy "$clear")" = "403 REJECT" ]
	bloomwall allow "$listed"
	[ "$(check "?ip=$listed")" = 204 ]
	echo 198.51.100.1 | bloomwall load --force --bogons -
	[ "$(check "?ip=198.51.100.1") $(check "?ip=2001:db8::7")" = "403 204" ]
}

@test "with nothing loaded it lets clients in, and says so once" {
	bloomwall unload
	start_serve
	[ "$(check "?ip=$listed") $(check "?ip=$listed") $(policy "$listed")" = "204 204 DUNNO" ]
	[ "$(<"$log")" = "bloomwall: nothing is loaded, so every client is let in" ]
	load_listed
	[ "$(check "?ip=$listed")" = 403 ]
}

@test "silent, slow, endless and deaf clients are cut off" {
	start_serve --timeout 1s
	python3 tests/cli/rude-clients "$http" 8413
	[ "$(check "?ip=$listed") $(policy "$listed")" = "403 REJECT" ]
}

@test "out of descriptors it says so once, and recovers" {
	launch prlimit --nofile=22 bloomwall serve --http "$http" --timeout 1s
	await_listener "$http"
	for _ in {1..12}; do
		launch socat -u UNIX:"$http" /dev/null
	done
	wait "${launched[@]:1}"
	[ "$(check "?ip=$listed")" = 403 ]
	[ "$(grep -c 'cannot accept' "$log")" -le 1 ]
}

@test "out of descriptors it still follows reloads on the connections that it has" {
	launch prlimit --nofile=22 bloomwall serve --postfix 8413 --timeout 1h
	await_listener 8413
	exec {first}<>/dev/tcp/127.0.0.1/8413
	for _ in {1..22}; do
		launch socat -u TCP:127.0.0.1:8413 /dev/null
	done
	timeout 30 sh -c "until grep -q 'cannot accept' '$log'; do sleep 0.02; done"
	for round in "$clear REJECT" "$listed DUNNO"; do
		bloomwall load - <<<"${round% *}"
		printf 'client_address=%s\n\n' "$clear" >&"$first"
		read -rt 30 -u "$first" action
		read -rt 30 -u "$first"
		[[ $action == "action=${round#* }"* ]]
	done
}

@test "it listens on the loopback unless told otherwise" {
	launch bloomwall serve
	await_listener 8412
	launch bloomwall serve --http '[::1]:81' --postfix localhost:82 --http :83
	await_listener 83
	[ "$(ss -Hltn | awk '{ print $4 }' | sort | xargs)" = \
		"127.0.0.1:82 127.0.0.1:83 127.0.0.1:8412 [::1]:81" ]
	[ "$(status "http://[::1]:81/check?ip=$listed")" = 403 ]
}

@test "it replaces a dead socket, but no live one and no file" {
	start_serve
	run -2 bloomwall serve --http "$http"
	[[ $output == *"already in use"* ]]
	stop_launched
	start_serve
	[ "$(check "?ip=$listed")" = 403 ]
	echo precious >/run/file
	run -2 bloomwall serve --http /run/file
	[ "$(</run/file)" = precious ]
}

@test "what is no address to listen on is refused" {
	for address in "" 0 65536 4294967376 80x ::1 127.0.0.1 host.test:80 http.sock; do
		run -2 bloomwall serve --http "$address"
		[[ $output == *"give a port"* ]]
	done
}

@test "it takes each socket that systemd passes for the protocol that it is named after" {
	launch systemd-socket-activate -l "$http" -l 127.0.0.1:8413 --fdname=web:postfix bloomwall serve
	await_listener 8413
	[ "$(check "?ip=$listed") $(policy "$listed")" = "403 REJECT" ]
	[[ $(ss -Hltn) != *:8412* ]]
}
