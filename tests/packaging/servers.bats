#!/usr/bin/env bats
# Debian's nginx, Caddy and Postfix in front of `bloomwall serve`, set up as the manual shows.
# shellcheck disable=SC2154 # serve.bash sets the variables

load ../cli/serve

setup() {
	root=$(tests/support/unpack nginx postfix caddy)
	# Clients may bind these addresses, which are still not the host's own and so not spared.
	ip route replace local 203.0.113.0/24 dev lo
	load_listed
	start_serve
}

teardown() {
	stop_launched
	bloomwall unload >/dev/null 2>&1
}

# visit SOURCE [PATH [CURL-OPTION...]]
visit() {
	status "http://127.0.0.1:8080/${2-}" --interface "$1" "${@:3}"
}

guards_the_site() {
	await_listener 8080
	[ "$(visit "$listed") $(visit "$clear") $(visit "$clear" "?ip=mine")" = "403 200 200" ]
	[ "$(visit "$listed" "?ip=$clear" -H "X-Real-IP: $clear")" = 403 ]
	[ "$(visit "$clear" "" -X GET -d body)" = 200 ]
	bloomwall add "$clear"
	[ "$(visit "$clear")" = 403 ]
	bloomwall del "$clear"
	[ "$(visit "$clear")" = 200 ]
}

@test "nginx refuses a listed client, and a ban shows at once" {
	install -Dm644 /dev/null /run/site/index.html
	cat >/run/nginx.conf <<-END
		daemon off;
		pid /run/nginx.pid;
		events {}
		http {
			access_log off;
			$(printf '%s_temp_path /run/nginx;' client_body proxy fastcgi uwsgi scgi)
			server {
				listen 127.0.0.1:8080;
				root /run/site;
				$(recipe nginx serve.md)
			}
		}
	END
	launch "$root/usr/sbin/nginx" -e stderr -c /run/nginx.conf
	guards_the_site
}

@test "Caddy refuses a listed client, and a ban shows at once" {
	cat >/run/Caddyfile <<-END
		{
			admin off
		}
		:8080 {
			$(recipe caddyfile serve.md)
			respond 200
		}
	END
	launch env -i HOME=/run "$root/usr/bin/caddy" run --config /run/Caddyfile
	guards_the_site
}

# mail_from SOURCE: the reply to RCPT.
mail_from() {
	python3 - "$1" <<-END
		import smtplib, sys
		with smtplib.SMTP("127.0.0.1", 25, "client.test", 30, (sys.argv[1], 0)) as server:
		    server.helo()
		    server.mail("")
		    print(*server.rcpt("user@mail.test"))
	END
}

@test "Postfix refuses a listed client, and a ban shows at once" {
	mkdir -p /run/postfix/{data,queue/{pid,public,private,incoming}}
	chown -R daemon /run/postfix/{data,queue/{public,private,incoming}}
	cat >/run/postfix/main.cf <<-END
		compatibility_level = 3.6
		daemon_directory = $root/usr/lib/postfix/sbin
		queue_directory = /run/postfix/queue
		data_directory = /run/postfix/data
		import_environment = MAIL_CONFIG LD_LIBRARY_PATH
		mail_owner = daemon
		setgid_group = mail
		maillog_file = /dev/stdout
		myhostname = mail.test
		mydestination = mail.test
		mynetworks = 127.0.0.1/32
		inet_protocols = ipv4
		alias_maps =
		local_recipient_maps =
		smtpd_peername_lookup = no
		smtpd_client_connection_count_limit = 0
		$(recipe postfix serve.md)
	END
	cat >/run/postfix/master.cf <<-END
		127.0.0.1:25 inet n - n - - smtpd
		cleanup unix n - n - 0 cleanup
		rewrite unix - - n - - trivial-rewrite
		postlog unix-dgram n - n - 1 postlogd
	END
	launch env LD_LIBRARY_PATH="$root/usr/lib/postfix" setsid \
		"$root/usr/lib/postfix/sbin/master" -c /run/postfix -s
	await_listener 25
	[[ $(mail_from "$listed") == "554 "*"on a blocklist"* ]]
	[[ $(mail_from "$clear") == "250 "* ]]
	bloomwall add "$clear"
	[[ $(mail_from "$clear") == "554 "* ]]
}
