# A web site for a proxy on port 80 to guard: a balancer in front of the proxy, and an application
# behind it, on port 9000, with a cache and uploads.
# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # serve.bash and the tests share variables

load ../cli/serve

office=203.0.113.9
direct=http://127.0.0.1
balanced=http://127.0.0.1:8080

setup() {
	bats_require_minimum_version 1.5.0
	root=$(tests/support/unpack nginx postfix)
	# Clients may bind these addresses, which are still not the host's own and so not spared.
	ip route replace local 203.0.113.0/24 dev lo
	ip route replace local 192.0.2.0/24 dev lo
	load_listed
}

teardown() {
	stop_launched
	[[ $BATS_TEST_COMPLETED$BATS_TEST_SKIPPED ]] || cat "$log"
	bloomwall unload >/dev/null 2>&1
}

# start_nginx NAME: stdin has its http block.
start_nginx() {
	cat >"/run/$1.conf" <<-END
		daemon off; user www-data; pid /run/$1.pid; events {}
		http {
			access_log off;
			$(printf "%s_temp_path /run/$1-temp;" client_body proxy fastcgi uwsgi scgi)
			$(cat)
		}
	END
	launch "$root/usr/sbin/nginx" -e stderr -c "/run/$1.conf"
}

# The balancer appends to X-Forwarded-For and passes the visitor's other headers on, as most do.
start_balancer_and_application() {
	rm -rf /run/uploads /run/*-cache
	install -d -o www-data /run/uploads
	start_nginx others <<-'END'
		client_max_body_size 0;
		proxy_cache_path /run/application-cache keys_zone=pages:1m;
		server {
			listen 127.0.0.1:8080;
			location / {
				proxy_pass http://127.0.0.1:80;
				proxy_bind 192.0.2.1;
				proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
				proxy_set_header Connection $http_connection;
			}
		}
		server {
			listen 127.0.0.1:9000;
			location / { proxy_cache pages; proxy_cache_valid 1h; proxy_pass http://127.0.0.1:9001; }
			location /uploads/ { root /run; dav_methods PUT; }
		}
		server { listen 127.0.0.1:9001; return 200 $request_id; }
	END
	await_listener 9001
}

# visit SOURCE URL [CURL-OPTION...]
visit() {
	status "$2" --interface "$1" "${@:3}"
}

# both URL [CURL-OPTION...]: what the clear and then the listed client get.
both() {
	echo "$(visit "$clear" "$@") $(visit "$listed" "$@")"
}

# guards_one_way URL. /private takes user:secret, and /uploads/ takes large files.
guards_one_way() {
	local forged page
	for forged in {X-Forwarded-For,X-Real-IP}:\ {"$clear","$listed",192.0.2.7,unix:,nonsense} \
		'Connection: X-Forwarded-For, X-Real-IP'; do
		echo "$1 with $forged"
		[ "$(both "$1/?ip=$clear&port=1" -H "$forged")" = "200 403" ]
	done
	[ "$(visit "$clear" "$1/cached")" = 200 ]
	page=$(<"$BATS_TEST_TMPDIR/body")
	[ "$(visit "$listed" "$1/cached") $(visit "$clear" "$1/cached")" = "403 200" ]
	[ "$(<"$BATS_TEST_TMPDIR/body")" = "$page" ]
	[ "$(both "$1/private") $(both "$1/private" -u user:wrong)" = "401 403 401 403" ]
	[ "$(both "$1/private" -u user:secret)" = "200 403" ]
	rm -f /run/uploads/*
	[ "$(both "$1/uploads/small" -X PUT -d body)" = "201 403" ]
	[ "$(visit "$clear" "$1/uploads/whole" -T /run/upload)" = 201 ]
	[ "$(visit "$clear" "$1/uploads/chunked" -T - </run/upload)" = 201 ]
	cmp /run/upload /run/uploads/whole
	cmp /run/upload /run/uploads/chunked
	bloomwall add --ports tcp/25 "$clear"
	[ "$(visit "$clear" "$1/cached")" = 200 ]
	bloomwall add --ports tcp/80 "$clear"
	[ "$(visit "$clear" "$1/cached") $(visit "$clear" "$1/?port=1")" = "403 403" ]
	bloomwall del --ports tcp/25,80 "$clear"
}

# Lists often hold a CDN's addresses, which must not shut out its visitors.
guards_the_site() {
	head -c 3M /dev/urandom >/run/upload
	bloomwall add 192.0.2.1
	guards_one_way "$direct"
	guards_one_way "$balanced"
}
