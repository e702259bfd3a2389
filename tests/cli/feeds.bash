# What the tests of feeds share: a server for the files in $www, at $http and $https.
# shellcheck shell=bash

# serve_feeds [ADDRESS [WRAPPER...]]
serve_feeds() {
	local server=$BATS_TEST_DIRNAME/feed-server folder=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}
	export www=$folder/www certificate=$folder/certificate no_proxy='*' plain secure
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=feeds \
		-addext subjectAltName=IP:127.0.0.1 -keyout "$folder/key" -out "$certificate" 2>/dev/null
	chmod 600 "$certificate"
	mkdir "$www"
	mkfifo "$folder/ports"
	env -C "$www" "${@:2}" "$server" "$certificate" ../key "${1:-127.0.0.1}" >"$folder/ports" 2>/dev/null 3>&- &
	echo $! >"$folder/pid"
	read -r plain secure <"$folder/ports"
	export http=http://127.0.0.1:$plain https=https://127.0.0.1:$secure
}

stop_feeds() {
	kill "$(<"$www/../pid")"
}

# answers PATH "STATUS..."
answers() {
	[[ $(awk -v path="$1" '$2 == path { printf "%s ", $1 }' "$www/log") == "$2 " ]]
}
