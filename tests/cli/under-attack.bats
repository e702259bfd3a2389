#!/usr/bin/env bats
# The recipes of docs/under-attack.md, with real floods and a good client beside them.
# shellcheck disable=SC2154 # attacks.bash sets attack_page

load network
load ../support/attacks

@test "SSH guessing is held, and a client still connects" {
	bloomwall attach eth0 seven
	ssh_guessing
}

@test "a SYN flood is held, from forged sources and from real ones" {
	bloomwall attach eth0 seven
	syn_flood
}

@test "heavy sources are held at tc too, and a player loses nothing" {
	bloomwall attach --mode tc eth0 seven
	heavy_sources
}

@test "forged sources are held, and a regular loses nothing" {
	bloomwall attach eth0 seven
	forged_sources
}

@test "reflection and its fragments are held, and the host's own queries are answered" {
	bloomwall attach eth0 /dev/null
	reflection
}

@test "no limit of the page or the sample configuration touches a download" {
	sed -nE '/^#\[limit /,/^$/s/^#//p' "$BATS_TEST_DIRNAME/../../packaging/bloomwall.conf" >sample.conf
	BLOOMWALL_CONFIG=sample.conf bloomwall load
	status_is '.limits | length > 1' true
	sed -n 's/^## //p' "$attack_page" | head -n 5 | while read -r recipe; do follow_recipe "$recipe"; done
	bloomwall attach eth0
	head -c 30M /dev/zero >file
	start nsenter --net=/run/netns/peer socat -U TCP-LISTEN:443,bind=203.0.113.6 OPEN:file
	socat -u TCP:203.0.113.6:443,retry=100,interval=0.1 - | cmp - file
	status_is '[.dropped.packets, .passed.bytes > 30e6]' '[0,true]'
}
