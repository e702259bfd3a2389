#!/usr/bin/env bats
# The egress hook is on an attached interface while the lists need it, and at no other time.

load network

has_egress() {
	"$BUILD/tests/cli/tc_programs" eth0 | grep -q '^bloomwall_out'
}

@test "the egress hook comes and goes with the lists that need it, in every mode" {
	for mode in native tc generic; do
		bloomwall attach --mode $mode eth0 seven
		run ! has_egress
		bloomwall load --inbound seven
		has_egress
		ping -nq -c 1 -w 10 203.0.113.7
		is_dropped 203.0.113.7
		bloomwall load seven
		run ! has_egress
		bloomwall detach eth0
	done
}

@test "attach adds it, and detach and unload remove it" {
	bloomwall load --inbound seven
	run ! has_egress
	for command in "detach eth0" unload; do
		bloomwall attach eth0
		has_egress
		# shellcheck disable=SC2086 # several words
		bloomwall $command
		[[ -z $("$BUILD/tests/cli/tc_programs" eth0) ]]
	done
}

@test "an ip link attachment fails the check until a load or the timer gives it the hook" {
	bloomwall load --inbound seven
	for command in "load --inbound seven" "service save"; do
		ip link set dev eth0 xdp obj "$BUILD/bloomwall.bpf.o" sec xdp
		run -1 bloomwall status --check
		[[ $output == *"eth0"*"lacks the egress hook"* ]]
		# shellcheck disable=SC2086 # several words
		bloomwall $command
		has_egress
		bloomwall status --check
		ip link set dev eth0 xdp off
		bloomwall service save
		run ! has_egress
	done
}

@test "the end of a trial brings back the hook that the old lists need" {
	bloomwall attach eth0 --inbound seven
	bloomwall load --try 1s seven
	eventually has_egress
}

@test "a link without an Ethernet header gets its own kind of hook" {
	ip tuntap add tun0 mode tun
	bloomwall attach --mode tc tun0 --inbound seven
	[[ $("$BUILD/tests/cli/tc_programs" tun0 | xargs) == "bloomwall_inb bloomwall_outb" ]]
}
