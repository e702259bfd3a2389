#!/usr/bin/env bats
# Debian's CrowdSec local API, with no agent and no central API, and a bouncer on each of two hosts.
# The first streams the decisions, and the second runs the adapter for each.
# shellcheck disable=SC2154 # hosts.bash sets the addresses

load hosts
bats_require_minimum_version 1.5.0

configure_api() {
	mkdir -p /run/cs/{data,hub}
	cp "$CROWDSEC"/etc/crowdsec/{profiles,simulation}.yaml /run/cs/
	echo '{}' >/run/cs/hub/.index.json
	cat >/run/cs/config.yaml <<-END
		common: {daemonize: false, log_media: stdout, log_level: warning}
		config_paths:
		  config_dir: /run/cs
		  data_dir: /run/cs/data
		  hub_dir: /run/cs/hub
		  index_path: /run/cs/hub/.index.json
		  simulation_path: /run/cs/simulation.yaml
		db_config: {type: sqlite, db_path: /run/cs/data/db, use_wal: false}
		cscli: {output: raw}
		api:
		  client: {credentials_path: /run/cs/login.yaml}
		  server: {listen_uri: "192.0.2.200:8080", profiles_path: /run/cs/profiles.yaml}
		prometheus: {enabled: false}
	END
	touch /run/cs/login.yaml
	cscli machines add operator --auto --url http://192.0.2.200:8080
}

# start_bouncer HOST FEED_VIA_STDIN
start_bouncer() {
	cat >"/run/cs/bouncer$1.yaml" <<-END
		bin_path: $ADAPTER
		feed_via_stdin: $2
		total_retries: -1
		api_url: http://localhost:1/
		api_key: $(cscli bouncers add "host$1")
		update_frequency: 200ms
		cache_retention_duration: 100ms
		log_mode: stdout
		prometheus: {enabled: false}
	END
	echo 'api_url: "http://192.0.2.200:8080/"' >"/run/cs/bouncer$1.yaml.local"
	resume_bouncer "$1"
}

resume_bouncer() {
	start_on "$1" "$CROWDSEC/usr/bin/crowdsec-custom-bouncer" -c "/run/cs/bouncer$1.yaml"
	echo $! >"/run/cs/bouncer$1.pid"
}

stop_bouncer() {
	kill -KILL "$(<"/run/cs/bouncer$1.pid")"
	sed -i "/^$(<"/run/cs/bouncer$1.pid")$/d" "$BATS_FILE_TMPDIR/daemons"
}

setup_file() {
	CROWDSEC=$(tests/support/unpack fail2ban crowdsec crowdsec-custom-bouncer)
	export CROWDSEC ADAPTER=$PWD/packaging/crowdsec/crowdsec-adapter
	unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
	for host in 1 2; do
		make_host $host
		on $host bloomwall attach eth0
	done
	ip address add 192.0.2.200 dev lo
	configure_api
	start "$CROWDSEC/usr/bin/crowdsec" -c /run/cs/config.yaml -no-cs
	eventually listens 8080
	BLOOMWALL_PREFIX6=64 start_bouncer 1 true
	start_bouncer 2 false
}

teardown_file() {
	stop_daemons
}

cscli() {
	"$CROWDSEC/usr/bin/cscli" -c /run/cs/config.yaml "$@"
}

@test "one decision makes two hosts drop, and deleting it frees both" {
	reaches 1 "$offender"
	reaches 2 "$offender"
	cscli decisions add --ip "$offender" --duration 1h --reason 'ssh scan'
	eventually drops 1
	eventually drops 2
	bans_match 2 "$offender*for=59m*owner=crowdsec*note=ssh scan"
	cscli decisions delete --ip "$offender"
	eventually reaches 1 "$offender"
	eventually reaches 2 "$offender"
}

@test "a range is banned with its reason as text, and a captcha or a country is not" {
	# shellcheck disable=SC2016 # it must not be expanded
	local reason='$(touch /run/cs/ran); "type":"ban"'
	cscli decisions add --ip "$innocent" --type captcha --reason "$reason"
	cscli decisions add --scope country --value DE
	cscli decisions add --range 198.51.100.0/28 --reason "$reason"
	eventually drops 1
	run on 1 bloomwall bans
	[[ ${#lines[@]} == 1 && $output == 198.51.100.0/28*"note=$reason" ]]
	[ ! -e /run/cs/ran ]
}

@test "deleting a decision leaves the operator's own ban" {
	on 1 bloomwall add 198.51.100.0/28
	eventually drops 2
	cscli decisions delete --range 198.51.100.0/28
	eventually reaches 2 "$offender"
	eventually bans_match 1 '!(*crowdsec*)'
	drops 1
}

@test "the adapter refuses what is no decision, and skips one that has ended" {
	local ban='{"scope":"Ip","type":"ban"}'
	run -2 on 2 "$ADAPTER" add 192.0.2.1
	run -2 on 2 "$ADAPTER" add - 60 reason "$ban"
	run -2 on 2 "$ADAPTER" add 192.0.2.1 soon reason "$ban"
	run -0 on 2 "$ADAPTER" add 192.0.2.1 -5 reason "$ban"
	bans_match 2 '!(*192.0.2.1*)'
	run -0 on 2 "$ADAPTER" add 192.0.2.1 60 "$(printf '\001%.0s' {1..2000})" "$ban"
	run -0 on 2 bloomwall test 192.0.2.1
}

@test "the stream is applied in order, past a bad line, and keeps other owners' bans" {
	local line='{"action":"%s","value":"%s","duration":"%s","scope":"Ip","type":"ban","scenario":"a\\tb"}\n'
	on 2 bloomwall add 192.0.2.14
	# shellcheck disable=SC2059 # it is a format
	run -2 on 2 "$ADAPTER" < <(printf "$line" add 192.0.2.11 1h2m3.5s del 192.0.2.11 -1s add nonsense 1h \
		del 192.0.2.12 -1s add 192.0.2.12 1h add 192.0.2.13 -2ms del 192.0.2.14 0s add 192.0.2.15 12µs)
	[[ $output == *stdin:3:*"1 bad line in all" ]]
	[[ $(on 2 bloomwall test 192.0.2.{11..15} | cut -f 2 | xargs) == "clear blocked clear blocked clear" ]]
	bans_match 2 '*note=a\\x09b*'
}

@test "BLOOMWALL_PREFIX6 bans a /64 until the last decision in it is deleted" {
	cscli decisions add --ip 2001:db8::7
	cscli decisions add --ip 2001:db8::8
	eventually bans_match 1 '*2001:db8::/64*2001:db8::/64*'
	cscli decisions delete --ip 2001:db8::7
	eventually bans_match 1 '!(*2001:db8::7*)'
	on 1 bloomwall test 2001:db8::9
	cscli decisions delete --ip 2001:db8::8
	eventually bans_match 1 '!(*2001:db8:*)'
}

@test "no decision bans a local address, the server, or much of the Internet" {
	cscli decisions add --ip 192.168.7.3
	cscli decisions add --ip 192.0.2.200
	cscli decisions add --range 64.0.0.0/3
	cscli decisions add --range 32.0.0.0/5
	for host in 1 2; do
		eventually on $host bloomwall test 32.0.0.1
	done
	cscli decisions add --range 40.0.0.0/5
	cscli decisions add --ip 203.0.113.9
	for host in 1 2; do
		eventually on $host bloomwall test 203.0.113.9
		[[ $(on $host bloomwall test 192.168.7.3 192.0.2.200 64.0.0.1 40.0.0.1 | cut -f 2 | xargs) == \
			"clear clear clear clear" ]]
	done
}

@test "the operator can let decisions ban local addresses and more, but never the server" {
	stop_bouncer 1
	BLOOMWALL_BOGONS=yes BLOOMWALL_MAX_COVERAGE=30% resume_bouncer 1
	for address in 192.168.7.3 64.0.0.1 40.0.0.1; do
		eventually on 1 bloomwall test $address
	done
	run ! on 1 bloomwall test 192.0.2.200
}

@test "when a bouncer starts, its bans become what CrowdSec holds" {
	for host in 1 2; do
		stop_bouncer $host
		# As a decision that was deleted, and then forgotten by the server.
		on $host bloomwall add --owner crowdsec --for 365d 203.0.113.50 203.0.113.9
		on $host bloomwall add 203.0.113.51
		resume_bouncer $host
	done
	for host in 1 2; do
		eventually bans_match $host '!(*203.0.113.50*|*192.168.7.3*)'
		eventually bans_match $host '*203.0.113.9?ban?for=3h*'
		on $host bloomwall test 203.0.113.51
	done
}

@test "the decisions come back with the filter, also after a restart of the adapter" {
	local adapter
	adapter=$(pgrep -P "$(</run/cs/bouncer1.pid)")
	for round in 1 2; do
		on 1 bloomwall unload
		on 1 bloomwall attach eth0
		eventually bans_match 1 '*203.0.113.9?ban?for=3h*'
		((round == 2)) && break
		kill -KILL "$adapter"
		eventually pgrep -P "$(</run/cs/bouncer1.pid)" -f 'bloomwall add'
		cscli decisions add --ip 203.0.113.10
		eventually on 1 bloomwall test 203.0.113.10
	done
}

@test "a bouncer that starts keeps the bans if its server is down, and ends them if that holds none" {
	stop_bouncer 1
	sed -i s/8080/8081/ /run/cs/bouncer1.yaml.local
	resume_bouncer 1
	eventually pgrep -P "$(</run/cs/bouncer1.pid)" -f 'bloomwall add'
	sleep 2
	on 1 bloomwall test 203.0.113.9
	stop_bouncer 1
	sed -i s/8081/8080/ /run/cs/bouncer1.yaml.local
	python3 -c 'import sqlite3; db = sqlite3.connect("/run/cs/data/db"); db.execute("delete from decisions"); db.commit()'
	resume_bouncer 1
	eventually bans_match 1 '!(*crowdsec*)'
}
