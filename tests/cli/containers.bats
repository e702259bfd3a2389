#!/usr/bin/env bats
# The command in a container, pins that go, and the interfaces of containers.
# shellcheck disable=SC2154 # bats sets output, and network.bash started
# shellcheck disable=SC2030,SC2031 # each test has variables of its own

load network

# The manual's way: the host's network and pins, and everything else of its own.
contained() {
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare --pid --fork --mount --mount-proc --uts --ipc sh -ec '
		mount --bind /dev/null /etc/resolv.conf
		mount -t tmpfs tmpfs /run
		exec setpriv --bounding-set=-all,+net_admin,+sys_admin "$@"' - "$@"
}

# Runs a script with a BPF file system that ends with it.
with_own_pins() {
	unshare --pid --fork --mount --mount-proc sh -ec "mount -t bpf bpf /sys/fs/bpf; $1"
}

status_says() {
	[[ $(bloomwall status --check) == *"$1"* ]]
}

@test "the manual's container filters the host's interface, and keeps what the host spared" {
	docker=$(grep -A 2 '^docker run' "$BATS_TEST_DIRNAME/../../docs/interfaces.md")
	[[ $docker == *"--network host --cap-add NET_ADMIN --cap-add SYS_ADMIN"*"/sys/fs/bpf:/sys/fs/bpf"* ]]
	read -ra command <<<"${docker##*IMAGE}"
	export BLOOMWALL_CONFIG=$PWD/conf BLOOMWALL_STATE_DIR=$PWD/state
	mkdir -p /run/systemd/resolve
	echo nameserver 203.0.113.6 >/run/systemd/resolve/resolv.conf
	printf '%s\n' "interfaces = eth0" "[list seven]" "file = $PWD/seven" >conf
	bloomwall load
	printf '%s\n' "[list six]" "file = $PWD/six" >>conf
	contained "${command[@]}"
	gets_through 203.0.113.6
	is_dropped 203.0.113.7
	fails "203.0.113.6 is a resolver" contained bloomwall add 203.0.113.6
	contained bloomwall status --check
	rm /run/systemd/resolve/resolv.conf
	bloomwall load six
	is_dropped 203.0.113.6
}

@test "a load from another network namespace keeps the host's gateway, even one that was never listed" {
	bloomwall attach eth0 seven
	ip route add default via 203.0.113.6 dev eth0 onlink
	bloomwall load seven
	unshare --net bloomwall load six seven
	gets_through 203.0.113.6
	is_dropped 2001:db8::6
}

@test "when the pins go an interface keeps its last lists and bans, and can be taken over or freed" {
	for mode in native tc generic; do
		with_own_pins "bloomwall attach --mode $mode eth0 six
			bloomwall load --inbound seven
			bloomwall add 2001:db8::6"
		eventually status_says "eth0: the pins of its program are gone"
		gets_through 203.0.113.6
		run ! ping_from 203.0.113.7 0.1
		run ! ping_from 2001:db8::6 0.1
		ping -nq -c 1 -w 10 203.0.113.7
		bloomwall attach eth0 --inbound six
		bloomwall status --check
		gets_through 203.0.113.7
		is_dropped 203.0.113.6
		rm /sys/fs/bpf/xdp/globals/bloomwall*
		eventually status_says "eth0: the pins of its program are gone"
		run ! ping_from 203.0.113.6 0.1
		bloomwall detach eth0
		gets_through 203.0.113.6
		[[ $(program_on eth0) == null && -z $("$BUILD/tests/cli/tc_programs" eth0) ]]
	done
}

@test "new pins take an interface over with no gap, and only when they are asked to" {
	printf '%s\n' "interfaces = eth0" "[list seven]" "file = $PWD/seven" >conf
	gets_through 203.0.113.7
	with_own_pins "bloomwall attach eth0 seven"
	start nsenter --net=/run/netns/peer ping -nq -i 0.002 -w 100 -I 203.0.113.7 192.0.2.1 >flood
	for command in "attach eth0 seven" "service start"; do
		eventually status_says "pins of its program are gone"
		with_own_pins "bloomwall add 198.51.100.1"
		with_own_pins "export BLOOMWALL_CONFIG=$PWD/conf; bloomwall $command; bloomwall status --json >status"
		jq -e '.interfaces == [{name: "eth0", mode: "native", problem: null}]' status
	done
	kill -INT "${started[-1]}"
	wait "${started[-1]}" || true
	[[ $(<flood) == *" 0 received"* ]]
}

@test "without either capability, attach fails and leaves the interface as it was" {
	fails "run this as root" setpriv --bounding-set=-net_admin bloomwall attach eth0 seven
	fails CAP_SYS_ADMIN setpriv --bounding-set=-sys_admin bloomwall attach eth0 seven
	[[ $(program_on eth0) == null && -z $("$BUILD/tests/cli/tc_programs" eth0) ]]
}

@test "an interface of another namespace follows every reload, and passes everything after unload" {
	for mode in native tc; do
		peer bloomwall attach --mode $mode eth0 seven
		for round in 1 2; do
			bloomwall load "round$round=seven"
		done
		ping -nq -c 1 -w 10 203.0.113.6
		bloomwall add --force 192.0.2.1
		run ! ping -nq -c 1 -W 0.1 203.0.113.6
		peer bloomwall service reconcile
		bloomwall unload
		ping -nq -c 1 -w 10 203.0.113.6
		peer bloomwall detach eth0
	done
}

@test "the service starts while the interfaces that it is to attach come and go" {
	printf '%s\n' "interfaces = veth*" "[list seven]" "file = $PWD/seven" >conf
	export BLOOMWALL_CONFIG=$PWD/conf
	for n in {1..40}; do
		echo "link add veth$n group $((n % 2 + 7)) up type veth peer name far$n"
	done | ip -batch -
	# The interfaces of group 7 go as the first of them is attached, after they have been listed.
	cc -D_GNU_SOURCE -shared -fPIC -x c - -o vanish.so <<-'END'
		#include <dlfcn.h>
		#include <stdlib.h>
		int bpf_xdp_attach(int index, int program, unsigned int flags, const void *options)
		{
			static int calls;

			if (!calls++ && system("env -u LD_PRELOAD ip link delete group 7"))
				abort();
			return ((typeof(bpf_xdp_attach) *)dlsym(RTLD_NEXT, __func__))(index, program, flags, options);
		}
	END
	LD_PRELOAD=$PWD/vanish.so bloomwall service start
	status_is '[(.interfaces | length), .healthy]' '[20,true]'
	ip link delete group 8
}
