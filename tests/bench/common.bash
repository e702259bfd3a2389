# What the benchmark's scripts share. They start at the top of the tree, and print JSON lines.
# shellcheck shell=bash

BUILD=$(realpath "${BUILD:-build}")
export BUILD LC_ALL=C PATH=$BUILD:$BUILD/tests/bench:$PATH:/usr/sbin

# Moves to a folder on disk that also takes the state, and goes away at the end.
enter_scratch() {
	scratch=$(mktemp -d "$BUILD/bench.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	export BLOOMWALL_STATE_DIR=$scratch/state
	cd "$scratch" || exit
}

start_drawing() {
	seed=${BLOOMWALL_BENCH_SEED:-$SRANDOM}
	RANDOM=$seed
	echo "seed $seed" >&2
}

# draw NAME LEAST MOST: sets that variable to a number between the two, evenly on a log scale.
draw() {
	local share=$RANDOM
	printf -v "$1" %s "$(awk "BEGIN { print int($2 * (($3 + 1) / $2) ^ ($share / 32768)) }")"
}

# figure WORK LOAD CONTENDER UNIT VALUE. The table joins the rounds of lines that are alike.
figure() {
	printf '{"work":"%s","load":"%s","contender":"%s","unit":"%s","rounds":[%s]}\n' "$@"
}

# timed WORK LOAD CONTENDER COMMAND... Status 1 is an answer, not a failure.
timed() {
	local start=${EPOCHREALTIME/./}
	"${@:4}" >/dev/null || (($? == 1))
	figure "$1" "$2" "$3" ns "$((${EPOCHREALTIME/./} - start))000"
}

costs() {
	tests/isolate "$BUILD/tests/bench/xdp/costs" "$@"
}

# costs_of_ordinary_policy WORK. It ends the script if the real lists are not in $lists.
costs_of_ordinary_policy() {
	lists=../shared/lists
	if [[ ! -d $lists ]]; then
		echo "skipped the real lists: there is no $lists" >&2
		exit
	fi
	costs "$1" ordinary \
		"$lists"/{firehol_level{1,4}.netset,ipsum.txt,spamhaus-drop.txt,abuseipdb-s100-30d.ipv4}
}

# The input of `ipset restore` for a set that is sized for a file of hosts.
ipset_script() {
	echo "create hosts hash:ip hashsize $(wc -l <"$1") maxelem 2000000${2-}"
	sed 's/^/add hosts /' "$1"
}

# The veth pair on which xdp/flood makes its packets. The kernel may take a second to let it send.
add_feed_pair() {
	ip link add feed0 up type veth peer name feed1
	ip link set feed1 up
	timeout 10 sh -c 'until ip link show feed0 | grep -q "state UP"; do sleep 0.1; done'
}

# For each NAME, a veth of that name to be flooded through its peer to-NAME.
add_flooded_pairs() {
	local end
	for end in "$@"; do
		ip link add name "$end" address 02:00:00:00:00:01 type veth peer name "to-$end"
		ip link set dev "$end" up
		ip link set dev "to-$end" up
		# A veth takes frames from XDP only if it polls, which GRO makes it do.
		ethtool -K "$end" gro on
	done
}

# What the kernel charges for Bloomwall's maps, from the oldest that is pinned here on.
kernel_bytes() {
	local pin oldest
	oldest=$(for pin in /sys/fs/bpf/xdp/globals/bloomwall*; do
		bpftool -j map show pinned "$pin" || true
	done | jq -s 'map(.id // empty) | min')
	bpftool -j map show |
		jq "map(select(.id >= $oldest and (.name // \"\" | startswith(\"bloomwall\"))).bytes_memlock) | add"
}
