#!/usr/bin/env bats
# Each refusal that names options is followed, with the options cut from its own words.
# shellcheck disable=SC2154 # bats sets stderr

load lists

# advises IPV4... [-- OPTION...]: the file is refused, and the advised options give these counts.
advises() {
	local advice options counts=()
	while (($#)) && [[ $1 != -- ]]; do
		counts+=("$1")
		shift
	done
	run -2 --separate-stderr bloomwall check "${@:2}" list
	set -- "${counts[@]}"
	mapfile -t advice < <(tail -n 1 <<<"$stderr" | grep -oP -- '--[a-z-]+ [^ ]*[^ ,;]')
	[[ ${#advice[@]} == "$#" ]]
	for options in "${advice[@]}"; do
		run -0 --separate-stderr bloomwall check --json "${options%% *}" "${options#* }" list
		gives .ipv4_addresses "\"$1\""
		shift
	done
}

@test "numbers that may be lengths" {
	for layout in '@ %' '@\t%\t64496' '@,%' 'x;@;y;%' '{"ip": "@", "size": %}' '{"@": %}'; do
		first=${layout/@/192.0.2.0} second=${layout/@/203.0.113.128}
		list "${first/\%/24}" "${second/\%/25}"
		advises 384 2
	done
	list address,length 192.0.2.1,32 198.51.100.0,24
	advises 257 2
	list '[["192.0.2.0", 24], ["203.0.113.128", 25]]'
	advises 384 2
}

@test "numbers that may be counts" {
	for text in '192.0.2.0 256' 'ip,count\n192.0.2.0,256' '{"hosts": 256, "ip": "192.0.2.0"}'; do
		list "$text"
		advises 256 1
	done
}

@test "a row that does not fit the networks around it, wherever it stands" {
	seq -f '198.18.%g.0,24' 0 255 >networks
	{ echo 192.0.2.1,200 && cat networks; } >list
	advises 65536 257
	{ cat networks && echo 192.0.2.1,200; } >list
	advises 65536 257
	{ seq 0 255 | sed 's/.*/198.18.&.0,198.18.&.255/' && echo 192.0.2.9,192.0.2.1; } >list
	advises 65536 257
}

@test "one chosen column does not settle what the numbers beside it are" {
	list address,size 192.0.2.0,24 203.0.113.128,25
	advises 384 2 -- --column address
}

@test "an rbldnsd zone with no marker" {
	for short in 198.51.100 '198.51.100 Listed' 198.51.100/24 198.51.100.0-255; do
		{ hosts 20 && echo "$short" && echo 203.0.113.1; } >list
		advises 277 21
	done
}

@test "a word that allows in a row that is wider than all before it" {
	{ seq -f '2001:db8::%g,ssh' 5000 && echo 192.0.2.1,ssh,whitelist; } >list
	advises 0 1
}

@test "pairs that may be ranges" {
	list '[["192.0.2.1", "192.0.2.9"]]'
	advises 9 2
}

@test "words that may allow" {
	for rows in '@.0/24 scanner\n@.7 allow' '@.0/24,spam\n@.7,whitelist' '@.7,OK\n@.7,OK\n@.0/24,REJECT' 'ip,status\n@.0/24,active\n@.7,whitelisted' \
		'@.7 OK our partner\n@.0/24 REJECT' '@.7 WARN on trial\n@.0/24 REJECT' '@.7 allow our office\n@.0/24 deny them' \
		'@.0/24 2024-01-01 US spam\n@.7 2024-01-01 US whitelist' 'ip,blocked\n@.0/24,1\n@.7,0' \
		'ip,Firewall Action\n@.0/24,Deny\n@.7,Allow' 'ip\tfate\n@.0/24\tdeny\n@.7\tallow' \
		'{"ip": "@.0/24", "fate": "deny"}\n{"ip": "@.7", "fate": "allow"}' \
		'{"ip": "@.0/24", "event": {"action": "deny"}}\n{"event": {"action": "allow"}, "ip": "@.7"}' \
		'ip\ttype\n@.0/24\tspam\n@.7\tallow' '{"ip": "@.0/24", "type": "spam"}\n{"ip": "@.7", "type": "allow"}' \
		'{"@.0/24": "spam", "@.7": "allow"}' '[{"ip": "@.0/24"}, {"enabled": false, "hosts": [{"ip": "@.7"}]}]'; do
		list "${rows//@/192.0.2}"
		advises 255 256
	done
}

@test "rules of which only some reject" {
	list IP-CIDR,192.0.2.0/24,REJECT IP-CIDR,198.51.100.0/25,Proxy IP-CIDR,203.0.113.7,DIRECT
	advises 256 384 385
	sed -i s/REJECT/REJECT-DROP/ list
	advises 256 384 385
	printf '%s\n' IP-CIDR,198.18.0.0/30,REJECT,no-resolve IP-CIDR,198.18.1.0/31,reject-drop >>list
	advises 262 390 391
}

@test "one chosen column of what may be ranges" {
	list 192.0.2.30,192.0.2.32 192.0.2.3,192.0.2.9
	advises 10 2 -- --column 1
	advises 10 2 -- --column 2
	reads "CSV 4 0 0" --column 1,2 list
	list '[["192.0.2.30", "192.0.2.32"], ["192.0.2.3", "192.0.2.9"]]'
	advises 10 2 -- --column 1
	advises 10 2 -- --column 2
	list 192.0.2.30,203.0.113.1 198.51.100.3,203.0.113.1
	reads "CSV 2 0 0" --column 1 list
}

@test "addresses in two places of a JSON record" {
	list '{"parent": {"prefix": "198.18.0.0/16"}, "prefix": "198.18.4.0/24"}'
	advises 65536 256 65536 -- --column prefix
	list '[{"src": {"ip": "192.0.2.1"}, "dst": {"ip": "198.51.100.0/31"}}]'
	advises 1 2 3
	advises 1 2 3 -- --column ip
}

@test "a table of much of the world" {
	list 0.0.0.0/2,XA 64.0.0.0/2,XB
	refuses 'take every row with --country all'
	reads "CSV 2147483648 0 0" --country all list
}

@test "in a configuration, the advice is in keys" {
	list 192.0.2.0,24 198.51.100.7,allow 203.0.113.0,24
	printf '%s\n' '[list ours]' "file = $PWD/list" >conf
	export BLOOMWALL_CONFIG=$PWD/conf
	run -2 bloomwall load --dry-run
	# shellcheck disable=SC2016 # the backquotes are the message's
	[[ $output == *'with `column = 1/2`, or single addresses with `column = 1-1`'* ]]
	echo 'column = 1-1' >>conf
	run -2 bloomwall load --dry-run
	# shellcheck disable=SC2016
	[[ $output == *'give `action-column = 2`, or take every row with `action-column = none`'* ]]
	echo 'action-column = 2' >>conf
	bloomwall load --dry-run
}
