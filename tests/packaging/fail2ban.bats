#!/usr/bin/env bats
# Debian's fail2ban, with our action, on a test host.
# shellcheck disable=SC2154 # hosts.bash sets the addresses

load hosts

setup_file() {
	local root
	root=$(tests/support/unpack fail2ban crowdsec crowdsec-custom-bouncer)
	export PYTHONPATH=$root/usr/lib/python3/dist-packages PYTHONPYCACHEPREFIX=/run/pycache
	export F2B=$root/usr/bin/fail2ban
	cp -R "$root/etc/fail2ban" /run/f2b
	cp packaging/fail2ban/*.conf /run/f2b/action.d/
	mkdir /run/fail2ban
	cd /run/f2b || return
	rm jail.d/*
	touch sshd.log web.log names.log
	cat >fail2ban.local <<-END
		[Definition]
		logtarget = STDOUT
		dbfile = None
		socket = /run/f2b/socket
		pidfile = /run/f2b/pid
	END
	cat >jail.local <<-END
		[DEFAULT]
		banaction = bloomwall
		backend = polling
		usedns = no
		ignoreself = false
		maxretry = 3
		[sshd]
		backend = polling
		enabled = true
		logpath = /run/f2b/sshd.log
		[web]
		enabled = true
		filter = nginx-http-auth
		logpath = /run/f2b/web.log
		bantime = -1
		[brief]
		enabled = true
		filter = nginx-http-auth
		logpath = /run/f2b/web.log
		bantime = 3
		[mail]
		enabled = true
		filter = nginx-http-auth
		logpath = /run/f2b/web.log
		banaction = bloomwall-ports[prefix6=64]
		port = smtp,465,8000:8080
		protocol = all
		[names]
		enabled = true
		filter =
		failregex = refused <F-ID>.+</F-ID>$
		logpath = /run/f2b/names.log
		maxretry = 1
	END
	make_host 1
	on 1 bloomwall attach eth0
	start_on 1 /usr/bin/python3 "$F2B-server" -f -c /run/f2b start
	eventually grep -q 'Server ready' "$BATS_FILE_TMPDIR/daemons.log"
}

teardown_file() {
	stop_daemons
}

client() {
	/usr/bin/python3 "$F2B-client" -c /run/f2b -s /run/f2b/socket "$@"
}

log() {
	echo "$(LC_ALL=C date '+%b %e %T') host $2" >>"/run/f2b/$1.log"
}

@test "failed logins in the log get the offender dropped, until the unban" {
	reaches 1 "$offender"
	for port in 40001 40002 40003; do
		log sshd "sshd[99]: Failed password for root from $offender port $port ssh2"
	done
	eventually drops 1
	bans_match 1 "$offender*for=*m*owner=fail2ban-sshd*failures: 3"
	client set sshd unbanip "$offender"
	eventually reaches 1 "$offender"
}

@test "one jail's unban leaves another jail's permanent ban" {
	client set sshd banip "$offender"
	client set web banip "$offender"
	eventually bans_match 1 '*fail2ban-*fail2ban-*'
	client set sshd unbanip "$offender"
	eventually bans_match 1 "$offender?ban?for=ever?owner=fail2ban-web?since=+([0-9TZ:-])?note=failures: +([0-9])"
	drops 1
	client set web unbanip "$offender"
	eventually reaches 1 "$offender"
}

@test "an IPv6 ban ends with the ban time" {
	client set brief banip 2001:db8::7
	eventually bans_match 1 '*2001:db8::7*fail2ban-brief*'
	eventually bans_match 1 '!(*2001:db8::7*)'
}

@test "shell syntax from a log reaches Bloomwall as text" {
	# shellcheck disable=SC2016 # a shell would make an address of each
	for name in '$(echo 192.0.2.1)' '192.0.2.2";: "' '`echo 192.0.2.3`'; do
		log names "refused $name"
		eventually grep -qF "bloomwall: \"$name\":" "$BATS_FILE_TMPDIR/daemons.log"
	done
	bans_match 1 '!(*192.0.2.*)'
}

@test "bloomwall-ports bans the jail's ports, and prefix6 the offender's prefix" {
	client set mail banip "$offender" 2001:db8:1::7
	eventually on 1 bloomwall test 'tcp [2001:db8:1::8]:9 -> [2001:db8::1]:25'
	eventually on 1 bloomwall test "udp $offender:9 -> 10.0.1.2:8001"
	[[ $(on 1 bloomwall test "tcp $offender:9 -> 10.0.1.2:"{25,465,22} "$offender" | cut -f 2 | xargs) == \
		"blocked blocked clear clear" ]]
	client set mail unbanip "$offender" 2001:db8:1::7
	eventually bans_match 1 '!(*fail2ban-mail*)'
}

@test "stopping a jail flushes its bans in one step, and leaves the others" {
	client set mail banip 192.0.2.{1..3}
	client set web banip 192.0.2.1
	eventually bans_match 1 '*fail2ban-web*'
	eventually on 1 bloomwall test 'tcp 192.0.2.3:9 -> 10.0.1.2:25'
	client stop mail
	grep -q 'Flush ticket(s) with bloomwall-ports' "$BATS_FILE_TMPDIR/daemons.log"
	bans_match 1 '!(*fail2ban-mail*)'
	on 1 bloomwall test 192.0.2.1
}

# fail2ban checks its actions when an offender that it banned over three seconds ago comes back.
offend_again() {
	client set "$1" banip "$2"
	on 1 bloomwall test "$2"
}

@test "fail2ban notices that the bans were unloaded, and bans again" {
	client set web banip 192.0.2.1
	eventually on 1 bloomwall test 192.0.2.1
	on 1 bloomwall unload
	on 1 bloomwall attach eth0
	eventually offend_again web 192.0.2.1
	grep -q 'Invariant check failed' "$BATS_FILE_TMPDIR/daemons.log"
}

@test "a ban that ends early, as the ban time was raised, is made again when the offender comes back" {
	client set sshd bantime 3
	client set sshd banip 192.0.2.21
	client set sshd bantime 1h
	client set sshd banip 192.0.2.22
	eventually bans_match 1 '*192.0.2.22*'
	eventually bans_match 1 '!(*192.0.2.21*)'
	eventually offend_again sshd 192.0.2.21
}

@test "after a reload with a longer ban time, a ban lasts until fail2ban lifts it" {
	client set sshd bantime 10m
	client set sshd banip 192.0.2.23
	eventually bans_match 1 '*192.0.2.23?ban?for=9m*'
	printf '%s\n' '[sshd]' 'bantime = 1h' >/run/f2b/jail.d/longer.local
	client reload sshd
	eventually bans_match 1 '*192.0.2.23?ban?for=ever?owner=fail2ban-sshd*'
	client set sshd unbanip 192.0.2.23
	eventually bans_match 1 '!(*192.0.2.23*)'
}

@test "a jail that starts removes the bans that fail2ban no longer holds" {
	on 1 bloomwall add --owner fail2ban-mail 192.0.2.24
	client reload
	eventually bans_match 1 '!(*192.0.2.24*)'
}
