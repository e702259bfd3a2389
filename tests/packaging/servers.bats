#!/usr/bin/env bats
# Debian's nginx and Postfix in front of `bloomwall serve`, set up as the manual shows.
# shellcheck disable=SC2154,SC2016 # site.bash sets the variables, and nginx expands its own

load site

# guarded_nginx HTTP-SETTINGS SITE-SETTINGS
guarded_nginx() {
	start_serve
	start_balancer_and_application
	recipe sh serve.md | sed -nE "s/^echo '(.*)' .*tmpfiles.*/\1/p" | systemd-tmpfiles --create -
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site.test \
		-keyout /run/site.key -out /run/site.crt 2>/dev/null
	echo 'user:{PLAIN}secret' >/run/passwords
	start_nginx site <<-END
		ssl_certificate /run/site.crt;
		ssl_certificate_key /run/site.key;
		proxy_cache_path /run/site-cache keys_zone=pages:1m;
		$1
		$(recipe nginx serve.md 1 | sed 's|listen 80;|& listen unix:/run/front.sock;|')
		server {
			$(recipe nginx serve.md 2)
			$2
		}
	END
	await_listener 443
}

@test "nginx guards a site with a password, a cache and uploads, behind a balancer" {
	guarded_nginx "" '
		proxy_cache pages;
		proxy_cache_valid any 1h;
		satisfy any;
		location / { proxy_pass http://127.0.0.1:9000; }
		location /private {
			allow '"$office"'; deny all;
			auth_basic site; auth_basic_user_file /run/passwords;
			proxy_pass http://127.0.0.1:9000;
		}
		location /uploads/ { client_max_body_size 8m; proxy_pass http://127.0.0.1:9000; }
		location /own { auth_request /; proxy_pass http://127.0.0.1:9000; }
		location /whoami { return 200 "$scheme $host $remote_addr $request_uri"; }
		location /socket { return 200 "$http_connection $http_upgrade"; }
		location /folder { root /run/files; }'
	guards_the_site
	for way in "$direct" "$balanced"; do
		[ "$(visit "$office" "$way/private") $(visit "$clear" "$way/private" -H "X-Real-IP: $office")" = "200 401" ]
		[ "$(visit "$listed" "$way/own") $(visit "$clear" "$way/own") $(visit "$listed" "$way/whoami")" = "403 200 403" ]
		[ "$(visit "$clear" "$way/elsewhere" -T /run/upload)" = 413 ]
	done
	[ "$(visit "$listed" https://127.0.0.1/ -k) $(visit "$clear" 'https://127.0.0.1/whoami%2F?a=%20' -k)" = "403 200" ]
	[ "$(<"$BATS_TEST_TMPDIR/body")" = "https 127.0.0.1 $clear /whoami%2F?a=%20" ]
	[ "$(visit "$clear" "$direct/socket" -H Connection:Upgrade -H Upgrade:websocket)" = 200 ]
	[ "$(<"$BATS_TEST_TMPDIR/body")" = "Upgrade websocket" ]
	mkdir -p /run/files/folder
	[ "$(visit "$clear" "$balanced/folder" -w '%{redirect_url}')" = "$balanced/folder/" ]
	[ "$(status http://site.test/ --unix-socket /run/front.sock)" = 200 ]
	run ! setpriv --reuid nobody socat -u /dev/null UNIX:/run/nginx-sites/example-http
	[[ $output == *"Permission denied"* ]]
}

@test "nginx guards a site whose password and cache are set in the http block" {
	guarded_nginx "
		proxy_cache pages; proxy_cache_valid any 1h; proxy_cache_key \$uri;
		satisfy any; allow $office; deny all;
		auth_basic site; auth_basic_user_file /run/passwords;" \
		'location / { proxy_pass http://127.0.0.1:9000; }'
	[ "$(visit "$office" "$balanced") $(visit "$clear" "$balanced")" = "200 401" ]
	[ "$(visit "$clear" "$balanced" -u user:secret) $(visit "$listed" "$balanced" -u user:secret)" = "200 403" ]
}

# mail_from SOURCE PORT [RECIPIENT [PROXY-LINE]]: the reply to RCPT.
mail_from() {
	python3 - "$1" "$2" "${3:-user@mail.test}" "${4-}" <<-'END'
		import smtplib, socket, sys
		source, port, recipient, proxy_line = sys.argv[1:]
		with smtplib.SMTP(local_hostname="client.test") as server:
		    server.sock = socket.create_connection(("127.0.0.1", port), 30, (source, 0))
		    if proxy_line:
		        server.putcmd(proxy_line)
		    server.getreply()
		    server.helo()
		    server.mail("")
		    print(*server.rcpt(recipient))
	END
}

@test "Postfix refuses a listed client on its ports, also behind a balancer, and relays for none" {
	start_serve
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
		127.0.0.1:587 inet n - n - - smtpd
		127.0.0.1:10025 inet n - n - - smtpd -o smtpd_upstream_proxy_protocol=haproxy
		cleanup unix n - n - 0 cleanup
		rewrite unix - - n - - trivial-rewrite
		postlog unix-dgram n - n - 1 postlogd
	END
	launch env LD_LIBRARY_PATH="$root/usr/lib/postfix" setsid \
		"$root/usr/lib/postfix/sbin/master" -c /run/postfix -s
	await_listener 10025
	[[ $(mail_from "$listed" 25) == "554 "*"on a blocklist"* && $(mail_from "$clear" 25) == "250 "* ]]
	[[ $(mail_from "$clear" 25 user@elsewhere.test) == *"Relay access denied"* ]]
	bloomwall load --ports tcp/25 - <<<"$clear"
	[[ $(mail_from "$clear" 25) == "554 "* && $(mail_from "$clear" 587) == "250 "* ]]
	[[ $(mail_from 192.0.2.1 10025 "" "PROXY TCP4 $clear 198.51.100.1 40000 25") == "554 "* ]]
	[[ $(mail_from 192.0.2.1 10025 "" "PROXY TCP4 $clear 198.51.100.1 40000 587") == "250 "* ]]
	bloomwall add "$clear"
	[[ $(mail_from "$clear" 587) == "554 "* ]]
}
