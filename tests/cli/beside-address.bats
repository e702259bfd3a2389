#!/usr/bin/env bats
# Text beside an address that changes its meaning, and text that does not.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are data; bats sets status and stderr

load lists

@test "an action counts where the form has a place for one" {
	for row in '@ OK' '@\tpermit' '@ permit_mynetworks' '@ DUNNO' '@ OK # our partner' '@ allow' \
		'@\t0;' 'allow @' '!@' '! @ # ours' '@,allow' '@ "allow"' '@\tallow\tour office'; do
		list "${row/@/198.51.100.7}" 198.51.100.0/24 192.0.2.1 '192.0.2.2 554 go away'
		reads "plain 257 0 0"
		said 'list:1: this row is taken as an exception, which does not block (1 such row in all)'
	done
	list 'ip,type' 198.51.100.0/24,blacklist 192.0.2.1,blacklist 198.51.100.7,whitelist
	reads "CSV 256 0 0"
	list '192.0.2.1\tOur partner\tallow' '192.0.2.2\tA scanner\tdeny'
	reads "plain 1 0 0"
	list 'ip,is_whitelisted,enabled' 192.0.2.1,true,1 192.0.2.2,false,0 192.0.2.3,false,1
	reads "CSV 1 0 0"
	list 'Connect:192.0.2.1 OK' 'Connect:192.0.2.2 REJECT' 'whitelist: 192.0.2.3'
	reads "hosts.deny 1 0 0"
	list IP-CIDR,192.0.2.1/32,DIRECT IP-CIDR,198.51.100.0/24,REJECT,no-resolve
	reads "CSV 256 0 0"
}

@test "free text, counts, scores and dates beside an address are harmless" {
	for row in '@ 0' '@ 24' '@\t256' '@ 200 OK' '@ US OK' '@ Trusted Networks Ltd' '@ # allow' \
		'@ 2024-01-01 12:00' '@ to be checked' '@ mask of Zorro' '@ - allowed in, once' \
		'@ accept queue flood' '@ prefix 8'; do
		list "${row/@/198.51.100.0}" "${row/@/192.0.2.1}"
		reads "plain 2 0 0"
	done
	list '192.0.2.1 WARN 60' '192.0.2.2 CRIT 95' '192.0.2.3 OK computer'
	reads "plain 3 0 0"
	for table in 'state OK OK' 'action not\x20allowed block' 'blocked 0 4' 'user allow whitelist' \
		'attempts 25 26' 'count 25 26' 'path /25 /26'; do
		read -r name first second <<<"$table"
		list "ip,$name" "203.0.113.128,$first" "198.51.100.64,$second"
		reads "CSV 2 0 0"
		[[ -z $stderr ]]
	done
	list 'ip\tattempts\tuser' '203.0.113.128\t25\tallow'
	reads "plain 1 0 1"
	list 'ip\tuser' '203.0.113.128\tmask 25'
	reads "plain 1 0 1"
	for record in '"user": "allow"' '"scan": {"enabled": false, "status": "allowed"}' '"headers": ["Accept"]' \
		'"events": [{"action": "allow"}]' '"attempts": 25'; do
		list "{\"ip\": \"203.0.113.128\", $record}"
		reads "JSON 1 0 0"
	done
	list '{"status": "ok", "default": "allow", "stats": {"blocked": 0}, "ips": ["192.0.2.1"]}'
	reads "JSON 1 0 0"
}

@test "Postfix's first match wins in a CIDR table, and its longest in a hash" {
	list '198.51.100.0/24 REJECT' '198.51.100.7 OK' '0.0.0.0/0 permit'
	reads "plain 256 0 0"
	list '198.51.100 REJECT' '198.51.100.7 OK'
	reads "plain 255 0 0"
	{ hosts 20 && echo '!198.51.100.0/24 REJECT'; } >list
	refuses 'the ! negates' --force list
	{ hosts 20 && echo 'if 198.51.100.0/24'; } >list
	refuses 'if and endif' --force list
}

@test "a table of permits blocks nothing, unless it is chosen by name" {
	list '198.51.100.0/24 permit' '192.0.2.1 OK'
	reads "plain 0 0 0"
	said 'blocks nothing'
	reads "CSV 256 0 0" --where 2=permit list
	list 'add whitelist 192.0.2.1'
	refuses 'the set "whitelist" is of addresses to allow'
	reads "ipset 1 0 0" --set whitelist list
}

@test "a heading that allows refuses the file" {
	for heading in '[whitelist]' 'allow:' '== Trusted hosts =='; do
		{ hosts 20 && echo "$heading" && echo 198.51.100.7; } >list
		refuses "list:21: the heading \"$heading\"" --force list
	done
}

@test "a length, mask, count or end in the next word or column is honoured" {
	for row in '@.0 to @.255' '@.0..@.255' '@.0 ~ @.255' '@.0 netmask 255.255.255.0' '@.*'; do
		list "${row//@/192.0.2}"
		reads "plain 256 0 0"
	done
	for row in '@.0,/24' '@.0;255.255.255.0' '@.0 @.255' '@.0 0.0.0.255' 'x|@.0|@.255|y'; do
		list "${row//@/192.0.2}" "${row//@/198.51.100}"
		reads "CSV 512 0 0"
		said 'list:1: this row is taken as a network, by a length, a count or an end beside its address (2 such'
		gives .networks 2
	done
	list 192.0.2.3,192.0.2.9 192.0.2.10,192.0.2.20 192.0.2.30,192.0.2.30 192.0.2.41,192.0.2.42
	reads "CSV 21 0 0"
	list '192.0.2.7\t192.0.2.9\t64496\tXA\tExample'
	reads "CSV 3 0 0"
	seq -f '198.18.%g.0 24' 8 >list
	reads "CSV 2048 0 0"
	for row in '@.0 bis @.9' '@.0 => @.9' '@.0 - 255' '@.0/24 except @.7'; do
		list "${row//@/192.0.2}"
		refuses 'addresses' --force list
	done
	list ip,prefix_length 192.0.2.0,#N/A
	refuses 'the prefix length is not a number'
	list ip,cidr 192.0.2.7,192.0.2.0/24 198.51.100.7,n/a
	reads "CSV 2 0 0" --column ip list
	list Netz,Maske 192.0.2.0,255.255.255.0
	reads "CSV 256 0 0"
	list num_addresses,ip 3,192.0.2.1
	reads "CSV 3 0 0"
	list 'ip\tprefix_length' '2001:db8::\t126' '192.0.2.0\t24'
	reads "CSV 256 4 0"
}

@test "a size as a spreadsheet writes it is honoured, unless it is in doubt" {
	for row in '@.0,2.4E+01' '@.0\t2.400000e+01' '@.0;2,40E+01' '@.0,２４' '@.0 ／２４' '@.0,24.000000' '@.0;24,0'; do
		list "${row//@/192.0.2}" "${row//@/198.51.100}"
		reads "CSV 512 0 0" --column 1/2 list
	done
	list 192.0.2.0,2.56E+02 198.51.100.0,２５６
	reads "CSV 512 0 0" --column 1+2 list
	for size in 2.4e1 '"２４"'; do
		list "{\"ip\": \"192.0.2.0\", \"prefix_length\": $size}"
		reads "JSON 256 0 0"
	done
	list 198.18.0.0,6.55E+04 198.19.0.0,6.55E+04
	refuses 'the count of addresses is rounded' --column 1+2 list
	for count in '"65,536"' 65.536 '65 536' "65'536" 6.5536E+04; do
		list "198.18.0.0;$count" "198.19.0.0;$count"
		reads "CSV 131072 0 0" --column 1+2 list
	done
	list 'ip;num_addresses' '192.0.2.0;1.000'
	refuses 'rounded or ambiguous'
	for row in 3.22E+09,3.22E+09,DE '3,221,225,984;3,221,226,239;DE'; do
		list "$row"
		refuses 'numbers with exponents or separators' --force list
	done
	list 192.0.2.1,2.4E+01 192.0.2.3,2.45E+01
	reads "CSV 2 0 0"
}

@test "a line means the same wherever it stands" {
	for row in '@.0 to @.255' '@.0\tnetmask 255.255.255.0' '@.0 255.255.255.0' '@.0/24 US' '@.0/24\t7\r' \
		'@.0/24                    # far off' '@.7/24 ; host bits' '@.0-@.255 2024-01-01 12:00'; do
		for before in 0 1 20; do
			{ hosts "$before" && printf '%b\n' "${row//@/198.51.100}" && hosts 20; } >list
			reads "plain 276 0 0"
		done
	done
}

@test "choosing either end of a range takes the range" {
	list start_ip,end_ip 192.0.2.1,192.0.2.9
	for columns in start_ip,end_ip start_ip 2 1-2; do
		reads "CSV 9 0 0" --column "$columns" list
	done
	list 192.0.2.0,192.0.2.255
	reads "CSV 256 0 0" --column 1 list
	reads "CSV 256 0 0" --column 2 list
	reads "CSV 1 0 0" --column 1-1 list
	seq -f '198.18.%g.0 24' 8 >list
	reads "CSV 2048 0 0" --column 1 list
	reads "CSV 8 0 0" --column 1-1 list
	list end,note,start 192.0.2.9,x,192.0.2.1
	reads "CSV 9 0 0"
	list n/a,3221226239 3325256704,3325256959
	reads "CSV 256 0 1"
	list '{"end_ip": "192.0.2.9", "start_ip": "192.0.2.1"}'
	reads "JSON 9 0 0" --column start_ip,end_ip list
	list '{"from": "192.0.2.1", "to": "192.0.2.9"}'
	refuses '--column FIRST-LAST'
	reads "JSON 9 0 0" --column from-to list
}

@test "a JSON record's other members are honoured, or the file is refused" {
	for record in '{"prefix_length": "24", "ip": "@.0"}' '{"ip": "@.0", "netmask": "255.255.255.0"}' \
		'{"ip": "@.0", "num_addresses": 256}' '{"range": ["@.0", "@.255"]}' \
		'{"ip_from": 3221225984, "ip_to": 3221226239}'; do
		list "[${record//@/192.0.2}]"
		reads "JSON 256 0 0"
	done
	for record in '{"ip": "@", "action": "allow"}' '{"mode": "whitelist", "configuration": {"value": "@"}}' \
		'{"ip": "@", "isWhitelisted": true}' '{"ips": ["@"], "action": "allow"}' '{"@": "allow"}' \
		'{"@": {"action": "permit"}}'; do
		list "[{\"ip\": \"192.0.2.0/24\"}, ${record/@/192.0.2.7}]"
		reads "JSON 255 0 0"
	done
}

@test "addresses that are seen and not taken refuse the file, even by force" {
	list '[{"pattern": "[ipv4-addr:value = 192.0.2.1]"}, {"value": "192.0.2.2"}]'
	refuses '"pattern" has addresses inside other text' --force list
	list '{"ips": ["192.0.2.1"], "urls": ["http://192.0.2.2/"]}'
	refuses '"urls" has addresses inside other text'
	for line in 'hxxp://192[.]0[.]2[.]1/' 'alert ip [192.0.2.1,192.0.2.2,192.0.2.3] any -> any any' 'http://192.0.2.1/a' \
		'table <bad> { 192.0.2.1 }' '/ip route add dst-address=192.0.2.1 type=blackhole' \
		'ip route 192.0.2.0 255.255.255.0 Null0' 'Failed password from 2001:db8::1 port 22'; do
		list "$line"
		refuses 'stand in text that is not read' --force list
	done
	{ hosts 5 && seq -f 'host 198.51.100.%g' 5; } >list
	refuses 'addresses that would be left out'
	[[ $stderr != *--force* ]]
	list 'table ip t {' 'set s { elements = { 192.0.2.1 } }' 'chain c {' 'ip saddr 192.0.2.2 drop' '}}'
	refuses 'a rule, and only named sets are read'
}

@test "XML is not called HTML" {
	list '<?xml version="1.0"?>' '<ipset><entry>192.0.2.1</entry></ipset>'
	refuses 'this is XML'
	list '<?xml version="1.0"?>' '<html>'
	refuses 'an HTML page'
}

@test "many entries may share a line" {
	for separator in ',' ' ' ';' '\t' '|'; do
		hosts 3 | paste -sd "$separator" >list
		reads "plain 3 0 0"
	done
	hosts 20 | sed 's/.*/"&"/; 9s/2/x/' | paste -sd, >list
	reads "plain 19 0 1"
	hosts 17 | xargs -n 8 >list
	reads "plain 17 0 0"
	hosts 20 | xargs -n 8 >list
	reads "plain 20 0 0"
	seq -f '2001:db8::%04g' 9999 | paste -sd, | sed 's/.*/&,&/' >list
	reads "plain 0 9999 0"
}

@test "iptables rules are taken in their order, with their ports" {
	reads "iptables 265 1 0" "$samples/iptables.sh"
	gives .flows 3
	list '-A INPUT -s 192.0.2.1 -m limit --limit 5/s -j DROP'
	refuses 'blocks less than its address'
	list '-A INPUT ! -s 192.0.2.1 -j DROP'
	refuses 'blocks less than its address'
	list '-A INPUT -s 192.0.2.1 -j DROP' '-D INPUT -s 192.0.2.1 -j DROP'
	refuses 'deletes rules'
	list '-A OUTPUT -d 192.0.2.1 -j DROP'
	refuses 'drops packets by their source'
}

@test "Apache's rules follow its Order" {
	reads "Apache 514 1 0" "$samples/htaccess"
	list 'Order allow,deny' 'Allow from 192.0.2.7' 'Deny from 192.0.2'
	reads "Apache 256 0 0"
	list 'Order deny,allow' 'Deny from all' 'Allow from 192.0.2.7'
	refuses 'deny from all'
}

@test "a MikroTik array is read if one loop adds it" {
	reads "MikroTik 257 0 0" "$samples/mikrotik-array.rsc"
	list ':local good {"192.0.2.1"}' ':local bad {"192.0.2.2"}' \
		':foreach ip in=$bad do={ /ip firewall address-list add list=bl address=$ip }'
	refuses 'which address list this RouterOS array fills'
}

@test "a dump's timeouts are dropped aloud" {
	for line in 'add bl 192.0.2.1 timeout 5' 'add element ip t bl { 192.0.2.1 timeout 1h }' \
		'/ip firewall address-list add list=bl address=192.0.2.1 timeout=1d'; do
		list "$line"
		run -0 bloomwall check list
		[[ $output == *"its timeouts are dropped"* ]]
	done
	list 'add bl 192.0.2.1 timeout 0'
	reads "ipset 1 0 0"
	[[ -z $stderr ]]
}

# known FOLDER: its files give their counts, or are refused where they may be.
known() {
	local folder=$BATS_TEST_DIRNAME/../../../shared/$1 files=0 words
	[[ -f $folder/CASES.tsv ]] || skip "../shared/$1 is not there"
	while IFS=: read -r file options ipv4 ipv6 refusal; do
		read -ra words <<<"${options//\'/}"
		run --separate-stderr bloomwall check --json "${words[@]}" "$folder/$file"
		if ((status)); then
			[[ $status == 2 && $refusal != wrong ]]
		else
			gives '[.ipv4_addresses, .ipv6_addresses]' "[\"$ipv4\",\"$ipv6\"]"
		fi
		((++files))
	done < <(tail -n +2 "$folder/CASES.tsv" | tr '\t' :)
	((files > 0))
}

@test "the known inputs give their counts" {
	known inputs
}

@test "the inputs that were once misread give their counts" {
	known misread
}
