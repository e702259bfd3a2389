#!/usr/bin/env bats
# Upgrading under traffic from a build of the first release, or from that in $BLOOMWALL_OLD_BUILD.
# shellcheck disable=SC2154 # bats and network.bash set them

load network

setup_file() {
	FIRST=${BLOOMWALL_OLD_BUILD:-$(tests/support/released 63d5d96 command)} || FIRST=
	export FIRST
}

old() {
	[[ $FIRST ]] || skip "the first release cannot be built without its commit"
	export BLOOMWALL_CONFIG=$PWD/bloomwall.conf
	printf '%s\n' "[list off]" "file = /dev/null" "enabled = no" >"$BLOOMWALL_CONFIG"
	"$FIRST/bloomwall" "$@"
}

no_old_pins() {
	! compgen -G '/sys/fs/bpf/xdp/globals/bloomwall[12]_*'
}

no_timer_runs() {
	! pgrep --ns $$ --nslist net -f 'confirm --timer' >/dev/null
}

# Whatever the command does, no ping of 203.0.113.7 may be answered, and each of .6 must be.
under_traffic() {
	local dropped passing
	gets_through 203.0.113.6
	start nsenter --net=/run/netns/peer ping -nq -w 120 -i 0.002 -I 203.0.113.7 192.0.2.1 >dropped
	dropped=$!
	start nsenter --net=/run/netns/peer ping -nq -w 120 -i 0.002 -I 203.0.113.6 192.0.2.1 >passing
	passing=$!
	sleep 0.1
	"$@"
	sleep 0.1
	kill -INT "$dropped" "$passing"
	wait "$dropped" "$passing" || true
	grep -E '^[1-9][0-9]* packets transmitted, 0 received' dropped
	awk '/transmitted/ { ok = $4 > 0 && $1 - $4 <= 1 } END { exit !ok }' passing
}

@test "other commands say what to run, and service start takes everything over with no gap" {
	printf '%s\n' 203.0.113.0/24 198.51.100.1 192.0.2.1 >list
	old attach eth0 list
	old allow 203.0.113.6
	ip link add eth1 type veth
	ip link set eth1 xdpgeneric obj "$FIRST/bloomwall.bpf.o" sec xdp
	old add --owner a --note 'a scan' 45.0.0.0/24 45.1.0.1 45.1.0.2
	old del 45.1.0.2
	old add --for 1h 2001:db8::7
	old allow 198.51.100.1
	old service save
	for command in status bans 'add 45.2.0.1' 'test 45.1.0.1' 'update --due' 'service save' 'attach --dry-run eth0'; do
		# shellcheck disable=SC2086 # it is several words
		fails "service start" bloomwall $command
	done

	under_traffic bloomwall service start >said
	[[ $(grep -c "attached to eth0" said) == 1 ]]
	no_old_pins
	verdicts "blocked clear clear blocked blocked clear blocked clear" 203.0.113.{7,6} 192.0.2.1 \
		45.0.0.9 45.1.0.{1,2} 2001:db8::7 198.51.100.1
	[[ $(bloomwall why 45.0.0.9) == *"owner a, "*"note: a scan"* ]]
	[[ $(bloomwall why 203.0.113.7) == *"203.0.113.0/24 at list:1"* ]]
	status_is '[.interfaces[] | .name + " " + .mode] | sort | join(",")' 'eth0 native,eth1 generic'
	bloomwall allow 203.0.113.7
	gets_through 203.0.113.7
}

# Kills `attach` as it converts the files, as it builds, as it replaces the program, and as it removes the pins.
kill_until_through() {
	local call kills=0 halfway=0 before
	before=$(program_on eth0)
	for call in /^rename:{1,2,3} bpf:{20,60,100} sendto:{1,2,3} /^unlink:{3,6,9}; do
		no_old_pins >/dev/null && break
		strace -qq -o /dev/null -e "inject=${call%:*}:signal=KILL:when=${call#*:}" \
			bloomwall attach eth0 || ((++kills))
		[[ $(program_on eth0) == "$before" ]] || no_old_pins >/dev/null || ((++halfway))
	done
	((kills >= 5 && halfway))
	bloomwall attach eth0
}

@test "an upgrade that is killed leaves no gap, and the next one finishes it" {
	old attach eth0 six
	old allow 203.0.113.6
	old add 203.0.113.0/24
	old service save
	under_traffic kill_until_through
	no_old_pins
	verdicts "blocked clear blocked" 203.0.113.7 203.0.113.6 2001:db8::6
	status_is .bans 1
}

@test "an upgrade during a trial brings back the lists from before it" {
	old load six
	old load --try 3s --force seven
	bloomwall attach eth0
	verdicts "blocked clear" 203.0.113.6 203.0.113.7

	# The old release's timer must find nothing left to do.
	bloomwall load --force seven
	eventually no_timer_runs
	no_old_pins
	verdicts "clear blocked" 203.0.113.6 203.0.113.7
}

@test "what is not on the disk holds the upgrade back, until load gives it" {
	old build seven -o filter
	old attach eth0 filter
	touch "$BLOOMWALL_STATE_DIR/default/allowlist.unsaved"
	echo 203.0.113.0/24 >wide
	fails "its lists are not on the disk" bloomwall service start
	fails "--allow gave it is not on the disk" bloomwall attach eth0 wide
	fails missing bloomwall load --allow six missing
	fails "not on the disk" bloomwall service save
	under_traffic bloomwall load --allow six wide
	no_old_pins
}

@test "approximate lists by hand, of which no host was saved, hold the upgrade back" {
	old attach eth0 --approximate 1e-6 seven
	fails "its lists are not on the disk" bloomwall service start
	fails "its lists are not on the disk" bloomwall attach eth0
	run ! gets_through 203.0.113.7 -W 0.2
}

@test "an interface in another namespace keeps filtering, and changes fail, until it is attached again" {
	old attach eth0 seven
	unshare --net bloomwall service start
	run ! gets_through 203.0.113.7 -W 0.2
	for command in 'add 203.0.113.6' 'allow 45.0.0.1' 'del 45.0.0.1' 'rollback 1'; do
		# shellcheck disable=SC2086 # it is several words
		fails "keeps the lists and bans of another release" bloomwall $command
	done
	bloomwall attach eth0
	no_old_pins
	is_dropped 203.0.113.6
	is_dropped 203.0.113.7
	bloomwall status --check
}

@test "unload removes the old instance" {
	old attach eth0 seven
	bloomwall unload
	no_old_pins
	gets_through 203.0.113.7
	[[ $(program_on eth0) == null ]]
}

@test "in a dispatcher, the old program is replaced and its neighbour stays" {
	old load seven
	xdp-loader load --pin-path /sys/fs/bpf/xdp/globals eth0 "$FIRST/bloomwall.bpf.o"
	[[ $(ip link show eth0) == *xdp_dispatcher* ]] || skip "this kernel refuses libxdp's dispatcher"
	xdp-filter load eth0
	under_traffic bloomwall attach eth0
	no_old_pins
	[[ $(xdp-loader status eth0 | grep -cE 'bloomwall|xdpfilt') == 2 ]]
	bloomwall allow 203.0.113.7
	gets_through 203.0.113.7
}

@test "a rollback to the generation that the upgrade made passes the check" {
	old --version
	mkdir folder
	cp six folder/a
	echo 45.0.0.1 >folder/b
	printf '%s\n' "interfaces = eth0" "[list web]" "file = $PWD/seven" \
		"ports = tcp/443" "[list all]" "file = $PWD/folder" >"$BLOOMWALL_CONFIG"
	"$FIRST/bloomwall" service start
	bloomwall service start
	bloomwall limit pings --traffic icmp --rate 1/s
	bloomwall rollback 1
	bloomwall status --check
	verdicts "blocked clear blocked" 203.0.113.6 203.0.113.7 'tcp 203.0.113.7:1 -> 192.0.2.1:443'
}
