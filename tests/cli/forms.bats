#!/usr/bin/env bats
# Each form of list, and what in it does not block.
# shellcheck disable=SC2154 # lists.bash sets samples

load lists

@test "a plain list takes every spelling, flows and trailing columns" {
	reads "plain 144 5 1" "$samples/plain.txt"
	gives '[.entries, .flows]' '[13,2]'
}

@test "--format names the form" {
	list 'Seen from:192.0.2.1-192.0.2.9' 192.0.2.20
	reads "plain 1 0 1"
	reads "PeerGuardian 10 0 0" --format peerguardian list
	refuses 'the JSON is damaged' --format JSON list
	refuses 'write plain, csv, json' --format xml list
}

@test "an rbldnsd zone may leave out octets" {
	list "\$TTL 300" ':127.0.0.2:Listed' 198.18/15 '!198.18.0.7' '203.0.113 :127.0.0.3:net' 192.0.2.1-9 198.51.100-101
	reads "rbldnsd 131848 0 0"
}

@test "JSON's escapes, comments and white space are read across windows" {
	{ echo '/* ours */ [' && seq -f '{"n\u0065t" : "2001:db8:%g::\/127", "x": [-1.5e3, null, "\""]}, // a' 9999 && echo 'true]'; } >list
	reads "JSON 0 19998 0" --column net list
	for damaged in '["192.0.2.1",]' '["192.0.2.1" "192.0.2.2"]' '{"a" "192.0.2.1"}' '["192.0.2.1"}' '["192.0.2.1", nul]' \
		'["192.0.2.1", "\\q"]' '["192.0.2.1"]]' '{"ip": "192.0.2.1", 5}' '["192.0.2.1", "a\nb"]'; do
		list "$damaged"
		refuses 'the JSON is damaged' --force list
	done
}

@test "a DShield row is a range" {
	reads "DShield 512 0 1" "$samples/dshield.txt"
}

@test "eMule levels above 127 do not block, even among plain lines" {
	reads "eMule 20 0 0" "$samples/emule.dat"
	list 192.0.2.1 192.0.2.2 '198.51.100.0 - 198.51.100.9 , 200 , Friend'
	reads "plain 2 0 0"
}

@test "addresses in PeerGuardian names do not block" {
	reads "PeerGuardian 16 0 0" "$samples/peerguardian.p2p"
}

@test "CSV takes a commented header, and passes over descriptions of several lines" {
	reads "CSV 5 1 0" "$samples/table.csv"
}

@test "CSV takes semicolons, a title, empty rows and a repeated header" {
	list 'Export of March' 'seen;ip' '1;192.0.2.1' ';' 'seen;ip' '2; "192.0.2.2:80" '
	reads "CSV 2 0 1"
}

@test "semicolon rows with an empty first cell are rows, and commented-out ones are not" {
	for header in 'id;ip;port' ';ip;port' '#;ip;port' 'Export\n; of March\n;ip;port'; do
		list "$header" ';192.0.2.1;22' ';192.0.2.2;22'
		run -0 bloomwall check list
		[[ $output == *"list: CSV"*"IPv4 addresses  2"* ]]
	done
	list 'id;ip' ';192.0.2.1' '2;192.0.2.2' ';192.0.2.3'
	reads "CSV 3 0 0"
	list 'ipv4;ipv6' '192.0.2.1;' ';2001:db8::1' ';192.0.2.2;'
	reads "CSV 1 1 0" --column ipv4,ipv6 list
	list 'ip;port' '192.0.2.1;22' ';192.0.2.2;22'
	reads "CSV 1 0 0"
}

@test "with no header, such rows are ambiguous until --column or --force decides" {
	list ';192.0.2.1;22' ';192.0.2.2;22'
	refuses 'every address is on a line that starts with ;'
	reads "CSV 2 0 0" --column 2 list
	reads "CSV 0 0 0" --force list
}

@test "rows may end in CR while a cell has an LF in it" {
	printf 'ip,note\r192.0.2.1,"two\nlines"\r192.0.2.2,\r' >list
	reads "CSV 2 0 0"
}

@test "a comment under a CSV header does not take its place" {
	list ip,action '; as of March, mostly' 192.0.2.1,block 192.0.2.2,allow
	reads "CSV 1 0 0"
}

@test "a CSV feed with only its header is empty" {
	list '# nothing today' '"first_seen","dst_ip"'
	reads "CSV 0 0 0"
}

@test "two address columns are ambiguous until --column chooses" {
	list src,dst 192.0.2.1,192.0.2.9 192.0.2.2,192.0.2.9
	refuses 'columns 1 "src", 2 "dst" all hold addresses; choose with --column'
	refuses ambiguous --force list
	reads "CSV 2 0 0" --column src list
	reads "CSV 1 0 0" --column 2 list
	reads "CSV 3 0 0" --column src,dst list
	reads "CSV 9 0 0" --column src-dst list
	refuses 'no column "peer"' --column peer list
}

@test "two addresses with blanks or tabs between them are ambiguous too" {
	list '192.0.2.1 192.0.2.9'
	refuses ambiguous
	list '192.0.2.1\t7\t192.0.2.9'
	refuses ambiguous
}

@test "CSV honours a column of prefix lengths and one of actions" {
	list network,mask,action 192.0.2.0,24,block 198.51.100.0,24,allow
	reads "CSV 256 0 0"
	list 'ip\taction' '192.0.2.1\tblock' '192.0.2.2\tallow'
	reads "CSV 1 0 0"
}

@test "a row may be wider than the first, with its address in a column that the first lacks" {
	list x,192.0.2.1 a,b,c,192.0.2.2 a,b,c,d,e
	reads "CSV 1 0 2" --force --column 4 list
}

@test "a last CSV row that stops inside its address is a bad line" {
	printf 'ip,port\n192.0.2.1,80\n192.0.2.2' >list
	reads "CSV 1 0 1" --force list
}

@test "JSON of any shape gives its addresses and not its descriptions" {
	reads "JSON 7 2 0" "$samples/nested.json"
	reads "JSON 17 0 0" "$samples/lines.json"
}

@test "a JSON record with two addresses is ambiguous until --column chooses" {
	list '[{"ip": "192.0.2.1", "asn": {"route": "192.0.2.0/24"}}]'
	refuses 'both "ip" and "asn"'
	reads "JSON 1 0 0" --column ip list
	refuses 'no member "addr"' --column addr list
	list '{"src_ip": "192.0.2.1", "password": "2000::/3"}'
	refuses 'both "src_ip" and "password"' --force list
	list '{"ipv4": "192.0.2.1", "ipv6": "2001:db8::1"}'
	reads "JSON 1 1 0"
}

@test "JSON that also has a whitelist is refused by name" {
	list '{"deny": [{"ip": "192.0.2.1"}], "whitelist": [{"ip": "192.0.2.2"}]}'
	refuses '"whitelist"'
	reads "JSON 1 0 0" --column deny list
}

@test "JSON in a Markdown fence or under a title is refused by name" {
	local fence=$'\x60\x60\x60'
	list "${fence}json" '{"ip": "192.0.2.1"}' "$fence"
	refuses 'JSON inside a Markdown code fence'
	list 'Our list' "$fence" '{' '"whitelist": [' '"192.0.2.1",' '"192.0.2.2"' ']}' "$fence"
	refuses 'JSON inside a Markdown code fence' --force list
	list "$fence" 192.0.2.1 "$fence"
	reads "plain 1 0 2"
}

@test "a bad value in JSON is counted with its line" {
	{ echo '{"ip": "203.0.113"}' && hosts 9 | jq -Rc '{ip: .}'; } >list
	reads "JSON 9 0 1"
	said 'list:1: skipped "203.0.113"'
}

@test "ipset's nomatch, del and netmask are honoured" {
	reads "ipset 193 1 0" "$samples/ipset.conf"
	reads "ipset 8 0 0" "$samples/ipset-list.txt"
}

@test "several sets of one family are ambiguous until --set chooses, even if one is empty" {
	list 'create good hash:ip' 'create bad hash:ip' 'add good 192.0.2.1'
	refuses '(good, bad), and one may be a whitelist; choose with --set'
	reads "ipset 0 0 0" --set bad list
	refuses 'its sets are: good, bad' --set ugly list
	list 'add element ip t good { 192.0.2.1 }' "nft add element ip t bad '{ 192.0.2.2, 192.0.2.3 }'"
	refuses --set
	reads "nft 2 0 0" --set bad list
	list '/ip firewall address-list' 'add list=a address=192.0.2.1' 'add list=b address=192.0.2.2'
	refuses --set
	reads "MikroTik 2 0 0" --set a,b list
}

@test "an ipset script may swap its set in, but not flush what it filled" {
	list 'create bl hash:ip' 'create new hash:ip' 'add new 192.0.2.1' 'swap new bl' 'destroy new'
	reads "ipset 1 0 0"
	list 'add bl 192.0.2.1' 'flush bl'
	refuses 'list:2: flush empties'
}

@test "a set of address and port pairs does not block whole addresses" {
	list 'create bl hash:ip,port' 'add bl 192.0.2.1,tcp:80'
	refuses 'no set of plain addresses'
	list 'add element ip t bl { 192.0.2.1 . 80 }'
	refuses 'several parts'
}

@test "an nft ruleset gives its sets, and not its rules or maps" {
	reads "nft 8 1 0" "$samples/ruleset.nft"
	head -n 6 "$samples/ruleset.nft" >list
	refuses 'cut off' --force list
}

@test "hosts.deny's patterns, EXCEPT and allow are honoured" {
	reads "hosts.deny 270 4 0" "$samples/hosts.deny"
	list 'ALL: 192.0.2. EXCEPT .example.com'
	refuses 'EXCEPT can be honoured only'
}

@test "nginx's allow spares only from the rules after it" {
	reads "nginx 4 1 0" "$samples/nginx.conf"
	list 'allow 192.0.2.1;' 'deny all;'
	refuses 'deny all'
	list "geo \$blocked {" '192.0.2.0/24 1;' '192.0.2.1 0;' '}'
	refuses 'geo block'
}

@test "a MikroTik export gives its enabled list entries, and not its other menus" {
	reads "MikroTik 7 1 0" "$samples/mikrotik.rsc"
}

@test "hosts files and domain lists point to --text, which takes their names" {
	refuses --text "$samples/hosts.txt"
	reads "hosts 0 0 0" --text "$samples/hosts.txt"
	gives .text_keys 3
	list example.com example.org
	refuses --text
}

@test "text keys are taken byte for byte, up to their limit" {
	list '# a comment' '#tag' Key 'Key\r' key ' key' 'caf\xe9' "$(printf '%4096s' x)"
	reads "text 0 0 0" --text list
	gives '[.entries, .text_keys]' '[7,6]'
	printf '%4097s' x >>list
	refuses 'longer than the 4096 bytes' --text list
}

@test "the published lists give their known counts" {
	local folder=$BATS_TEST_DIRNAME/../../../shared/lists files=0
	[[ -f $folder/EXPECTED.tsv ]] || skip "../shared/lists is not there"
	while IFS=$'\t' read -r file _ ipv4 ipv6 keys other _; do
		if [[ $keys == - ]]; then
			run -0 --separate-stderr bloomwall check --json "$folder/$file"
			gives '[.ipv4_addresses, .ipv6_addresses, .skipped_lines]' "[\"$ipv4\",\"$ipv6\",$other]"
		else
			run -0 --separate-stderr bloomwall check --json --text "$folder/$file"
			gives .text_keys "$keys"
		fi
		((++files))
	done < <(tail -n +2 "$folder/EXPECTED.tsv")
	((files > 0))
}

@test "a registry's delegation file is refused, not read as single hosts" {
	list 'apnic|*|ipv4|*|1|summary' 'apnic|ZZ|ipv4|192.0.2.0|256|20110414|allocated'
	refuses "delegation file" --force list
}
