#!/usr/bin/env bats
# What a key that an allowance frees from a ban is called.

load network

@test "a ban that the same entry's allowance overrides is called allowed, and counted so" {
	bloomwall attach eth0 six
	for entry in 203.0.113.7 203.0.113.0/29 2001:db8::7 'tcp 203.0.113.7 -> *:22' \
		'tcp 203.0.113.7:9 -> 192.0.2.1:22'; do
		key='tcp 203.0.113.7:9 -> 192.0.2.1:22'
		[[ $entry == tcp* ]] || key=${entry/%0\/29/7}
		bloomwall allow "$entry"
		[[ $(bloomwall test --json "$key" | jq .allowed) == false ]]
		bloomwall add --force "$entry"
		# One key, and enough for the library's batches.
		for count in 1 200; do
			[[ $(yes "$key" | head -n $count | bloomwall test --json - |
				jq -c '[.verdict, .allowed, .banned]' | sort -u) == '["clear",true,false]' ]]
		done
		if [[ $key != tcp* ]]; then
			before=$(status_of .passed.allowed.packets)
			gets_through "$key"
			(($(status_of .passed.allowed.packets) > before))
		fi
		bloomwall del "$entry"
	done
}
