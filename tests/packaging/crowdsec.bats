#!/usr/bin/env bats
# Debian's CrowdSec local API, with no agent and no central API, and a bouncer on each of two hosts.
# The first streams the decisions, and the second runs the adapter for each.
# shellcheck disable=SC2154 # hosts.bash sets the addresses

load hosts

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
		  server: {listen_uri: "10.0.1.1:8080", profiles_path: /run/cs/profiles.yaml}
		prometheus: {enabled: false}
	END
	touch /run/cs/login.yaml
	cscli machines add operator --auto --url http://10.0.1.1:8080
}

# start_bouncer HOST FEED_VIA_STDIN
start_bouncer() {
	cat >"/run/cs/bouncer$1.yaml" <<-END
		bin_path: $ADAPTER
		feed_via_stdin: $2
		total_retries: -1
		api_url: http://10.0.1.1:8080/
		api_key: $(cscli bouncers add "host$1")
		update_frequency: 200ms
		cache_retention_duration: 100ms
		log_mode: stdout
		prometheus: {enabled: false}
	END
	start_on "$1" "$CROWDSEC/usr/bin/crowdsec-custom-bouncer" -c "/run/cs/bouncer$1.yaml"
}

setup_file() {
	CROWDSEC=$(tests/support/unpack fail2ban crowdsec crowdsec-custom-bouncer)
	export CROWDSEC ADAPTER=$PWD/packaging/crowdsec/crowdsec-adapter
	unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
	for host in 1 2; do
		make_host $host
		on $host bloomwall attach eth0
	done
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
	bats_require_minimum_version 1.5.0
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
	bats_require_minimum_version 1.5.0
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
