#!/usr/bin/env bats
# Short of memory, disk or luck, a command gives a clear error or the right result.

load network

many_hosts() {
	awk -v n="$1" 'BEGIN { while (n--) printf "45.%d.%d.%d\n", n / 65536, n / 256 % 256, n % 256 }'
}

# Runs a command with a mount of its own: with_mount "ARGUMENTS OF MOUNT" COMMAND...
with_mount() {
	unshare --mount sh -c "mount $1"' && exec "$@"' sh "${@:2}"
}

@test "out of memory at any point, load and add say so and lose nothing" {
	ldd "$BUILD/bloomwall" | grep -q libasan && skip "the sanitizer needs all of the address space"
	many_hosts 300000 >many
	for command in "load seven many" "add -"; do
		bloomwall load seven
		bloomwall add 203.0.113.6
		refusals=0
		for ((megabytes = 8; ; megabytes += megabytes / 8)); do
			prlimit --as=$((megabytes << 20)) bloomwall --version &>/dev/null || continue
			# shellcheck disable=SC2086 # several words
			run prlimit --as=$((megabytes << 20)) bloomwall $command <many
			verdicts "blocked blocked" 203.0.113.7 203.0.113.6
			((status)) || break
			[[ $status == 2 && $output == *memory* ]]
			((++refusals, megabytes < 1000))
		done
		((refusals))
		verdicts "blocked blocked" 45.0.0.0 45.4.0.0
	done
}

@test "on a full disk, load warns and still loads" {
	mkdir full
	many_hosts 20000 >many
	BLOOMWALL_STATE_DIR=$PWD/full run -0 with_mount "-t tmpfs -o size=4k full full" bloomwall load many
	[[ $output == *"No space left"* ]]
	run -0 bloomwall why 45.0.0.1
	[[ $output == *"list many"* ]]
}

@test "on a full disk, build keeps the old file and leaves no other" {
	mkdir full
	many_hosts 200000 >many
	# shellcheck disable=SC2016 # for the inner shell
	run -0 with_mount "-t tmpfs -o size=256k full full" sh -c '
		bloomwall build seven -o full/filter
		bloomwall build many -o full/filter
		echo "status $?:" $(ls -A full) $(bloomwall test --filter full/filter 203.0.113.7)'
	[[ $output == *"No space left"*"status 2: filter 203.0.113.7 blocked" ]]
}

@test "a read-only bpffs refuses what must be pinned, and loses nothing" {
	read_only=(with_mount "-o remount,bind,ro /sys/fs/bpf" bloomwall)
	fails ead-only "${read_only[@]}" load seven
	bloomwall attach eth0 seven
	fails ead-only "${read_only[@]}" load --try 1h six
	fails ead-only "${read_only[@]}" unload
	is_dropped 203.0.113.7
	gets_through 203.0.113.6
}

@test "an interface that vanishes at any moment of attach leaves a whole set of lists" {
	for delay in 0 0.01 0.03 0.1 0.2 0.4; do
		bloomwall load seven
		ip link add eth1 type veth peer name eth2
		start sh -c "sleep $delay && ip link delete eth1"
		run bloomwall attach eth1 six
		wait $!
		if ((status)); then
			[[ $status == 2 && $output == *eth1* ]]
			status_is '[.lists[].name, .interfaces]' '["seven",[]]'
		else
			bloomwall detach eth1
			status_is '[.lists[].name, .interfaces]' '["six",[]]'
		fi
	done
}

@test "twenty commands at once take turns, also when none finds an instance" {
	jobs=()
	for n in 1 2 3 4 5; do
		for command in "load seven" "attach eth0" "add 198.51.100.$n" "add 198.18.$n.0/24"; do
			# shellcheck disable=SC2086 # several words
			start bloomwall $command
			jobs+=($!)
		done
	done
	for job in "${jobs[@]}"; do
		wait "$job"
	done
	status_is '[.lists[].name, .interfaces[].name, .bans]' '["seven","eth0",10]'
	[[ $(bloomwall test 198.51.100.{1..5} 198.18.{1..5}.1 | grep -c blocked) == 10 ]]
	is_dropped 203.0.113.7
	run -0 bloomwall why 203.0.113.7
	[[ $output == *seven:1* ]]
}

@test "with standard descriptors closed, commands work, keep their files clean and hold no lock" {
	printf '[list local]\nfile = %s\n' "$PWD/seven" >config
	export BLOOMWALL_CONFIG=$PWD/config
	timeout 20 bloomwall service start <&- 2>&-
	timeout 20 bloomwall service stop <&-
	bloomwall add 203.0.113.6 <&-
	run -2 sh -c 'bloomwall update <&- >&- 2>&-'
	run -1 grep -rE '^bloomwall: |^loaded' "$BLOOMWALL_STATE_DIR"
	fails "Bad file descriptor" sh -c 'bloomwall load --force - <&-'
	fails "cannot write the output" sh -c 'bloomwall status >&-'
	verdicts "blocked blocked" 203.0.113.7 203.0.113.6
}

@test "addresses that come and go during a load hide none that stays" {
	printf 'address add 198.18.%s/32 dev eth0\n' {0..3}.{0..255} | ip -batch -
	echo 198.18.0.0/22 >own
	# Of a narrower scope than the others, so that the kernel lists them first.
	for _ in {1..300}; do
		printf 'address %s 198.19.0.1/32 dev eth0 scope host\n' add del
	done >churn
	start timeout 60 sh -c 'while ip -force -batch churn; do :; done'
	for _ in {1..30}; do
		bloomwall load own
		run -1 bloomwall test 198.18.{0..3}.{0..255}
	done
}
