# shellcheck shell=bash
# Filter files that one architecture builds and another loads. Both see the folder $share.

share=${share:-/share}

# keys FIRST: every other key of each kind, so that the odd ones are listed and the even ones not.
keys() {
	awk -v first="$1" 'BEGIN {
		for (n = first; n < 2000; n += 2) {
			printf "198.18.%d.%d\n2001:db8::%x\n", n / 256, n % 256, n
			printf "tcp 203.0.113.1:%d -> 192.0.2.1:443\n", n + 1024
		}
	}'
}

ask() {
	{ keys 1 && keys 2 && printf '%s\n' 198.51.100.{127,128} 2001:db8:{1,2}::1; } | bloomwall test "$@" -
}

build_files() {
	{ keys 1 && printf '%s\n' 198.51.100.0/25 2001:db8:1::/48; } >/run/crossing.txt
	bloomwall build /run/crossing.txt -o "$share/$1-exact.bloom"
	bloomwall build --approximate 0.01 /run/crossing.txt -o "$share/$1-approximate.bloom"
	for file in "$share/$1"-*.bloom; do
		ask --filter "$file" >"$file.answers"
	done
}

answers_as_on() {
	for file in "$share/$1"-{exact,approximate}.bloom; do
		ask --filter "$file" | cmp - "$file.answers"
		bloomwall load --force "$file"
		ask | cmp - "$file.answers"
	done
	expect 3002 grep -c blocked "$share/$1-exact.bloom.answers"
	bloomwall unload
}
