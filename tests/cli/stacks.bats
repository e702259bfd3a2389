#!/usr/bin/env bats
# Which lists an interface gets by its other names, and what runs ahead of the filter on it.
# shellcheck disable=SC2154 # bats sets output

load network

# start_for ATTACHED NAMES: the list "seven" is for the interfaces NAMES.
start_for() {
	export BLOOMWALL_CONFIG=$PWD/conf
	printf '%s\n' "interfaces = $1" "[list seven]" "file = $PWD/seven" "interfaces = $2" >conf
	bloomwall service start
}

@test "a list applies by an alternative name, of the interface or of its bridge" {
	ip link property add dev eth0 altname enP64000p0s0f0np0
	for names in enP64000p0s0f0np0 'enP*'; do
		start_for enP64000p0s0f0np0 "$names"
		is_dropped 203.0.113.7
		bloomwall status --check
		bloomwall test --interface enP64000p0s0f0np0 203.0.113.7
	done
	ip link add bridge0 type bridge
	ip link property add dev bridge0 altname uplink
	start_for eth0 uplink
	gets_through 203.0.113.7
	run -1 bloomwall status --check
	ip link set eth0 master bridge0
	run -1 bloomwall status --check
	[[ $output == *"eth0: it gets other lists"* ]]
	bloomwall service reconcile
	bloomwall status --check
	ip link set eth0 nomaster
	is_dropped 203.0.113.7
}

@test "the service works out a new interface's lists as it attaches to it" {
	start_for 'wan* eth0' eth0
	ip link add wan0 type veth peer name far0
	bloomwall service reconcile
	bloomwall status --check
	run -1 bloomwall test --interface wan0 203.0.113.7
}

@test "a tc program that goes ahead later fails the check, until the service takes the lead again" {
	bloomwall attach --mode tc eth0 --inbound seven
	for side in ingress egress; do
		"$BUILD/tests/cli/tc_programs" eth0 $side
		run -1 bloomwall status --check
		[[ $output == *"eth0: another tc program runs first"* ]]
		[[ $side == egress ]] || gets_through 203.0.113.7
		bloomwall service reconcile
		bloomwall status --check
		is_dropped 203.0.113.7
	done
	[[ $("$BUILD/tests/cli/tc_programs" eth0 | xargs) == "bloomwall_in accept bloomwall_out accept" ]]
}
