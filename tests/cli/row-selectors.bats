#!/usr/bin/env bats
# Choosing rows by country, AS or any field, and archives.
# shellcheck disable=SC2154 # lists.bash sets samples, and bats stderr

load lists

@test "a country is chosen in each publisher's layout" {
	for row in '@.0\t@.255\t64496\tCC\tExample' '@.0,@.255,CC' '@.0,@.255,EU,CC,Town' '@.0/24 CC' \
		'ripencc|CC|ipv4|@.0|256|20100101|allocated' '{"country": "CC", "network": "@.0/24"}' \
		'{"net": "@.0/24", "geo": {"country_code": "CC"}}' '{"cidrs": ["@.0/24"], "cc": "CC"}'; do
		xa=${row//@/192.0.2} xb=${row//@/198.51.100}
		list "${xa/CC/XA}" "${xb/CC/XB}"
		run -0 --separate-stderr bloomwall check --json --country xb list
		gives .widest '["198.51.100.0/24"]'
	done
	reads "CSV 256 4 0" --country XA "$samples/integers.csv"
	reads "registry 768 79228162514264337593543950336 0" --country XA "$samples/delegated.txt"
}

@test "an AS is chosen with or without its letters" {
	for row in '@.0\t@.255\tN\tXA\tExample' '@.0\t@.255\t64511_N' '@.0/24,ASN,Example' \
		'N | Example | @.0/24 | ssh' '{"asn": {"asn": "ASN"}, "network": "@.0/24"}'; do
		first=${row//@/192.0.2} second=${row//@/198.51.100}
		list "${first/N/64496}" "${second/N/64497}"
		run -0 --separate-stderr bloomwall check --json --asn AS64497,64500 list
		gives .widest '["198.51.100.0/24"]'
		said 'no row is of AS64500'
	done
}

@test "where compares text and numbers, and a row meets every condition" {
	list ip,kind,score 192.0.2.1,scan,9 192.0.2.2,Spam,50 192.0.2.3,ssh,50.5 192.0.2.4,ssh,
	reads "CSV 2 0 0" --where kind=scan,spam list
	reads "CSV 2 0 0" --where 'score >= 50' list
	reads "CSV 1 0 0" --where '3<50' list
	reads "CSV 1 0 0" --where 'score>9' --where 'kind!=ssh' list
	list '{"regions": [{"cidrs": [{"cidr": "192.0.2.1", "tags": ["a", "b"]}, {"cidr": "192.0.2.2"}],' \
		'"region": "north"}, {"region": "south", "cidrs": [{"cidr": "192.0.2.3", "tags": ["b"]}]}]}'
	reads "JSON 2 0 0" --where region=north list
	reads "JSON 1 0 0" --where region=north --where tags=b list
}

@test "!= takes the rows in which no value is equal, also those with none" {
	list '{"ip": "192.0.2.1", "tags": ["a", "b"]}' '{"ip": "192.0.2.2/31", "tags": ["a"]}' \
		'{"ip": "192.0.2.4/30", "tags": []}' '{"ip": "192.0.2.8/29", "sensor": {"tags": "b"}}'
	reads "JSON 14 0 0" --where 'tags!=b' list
	reads "JSON 7 0 0" --where 'sensor.tags!=b' list
	reads "JSON 8 0 0" --where sensor.tags=b list
	refuses 'no row has such a field' --where 'tag!=b' list
}

@test "a number may have marks between its thousands, or a decimal comma" {
	list ip,n '192.0.2.1,"184,301"' '192.0.2.2,"1,234.5"' '192.0.2.3,1 000' '192.0.2.4,"99,5"' 192.0.2.5,1.234
	reads "CSV 3 0 0" --where 'n>=100' list
	list 'ip;n' '192.0.2.1;1.234,5' '192.0.2.2;1,234'
	reads "CSV 1 0 0" --where 'n>=1234.5' list
	refuses '"1,234" may have decimals or thousands' --where 'n>=100' list
}

@test "a country or an AS is the row's own" {
	for other in registered_country sensor asn; do
		list "{\"ip\": \"192.0.2.1\", \"$other\": {\"country\": \"XA\", \"iso_code\": \"XA\"}}" \
			'{"ip": "192.0.2.2/31", "country": {"code": "XA"}}' \
			'{"ip": "192.0.2.4/30", "location": {"country": "XA"}, "country": "XB"}'
		reads "JSON 2 0 0" --country XA list
	done
	list 192.0.2.1,64497,AS64496 192.0.2.2/31,64496,AS64497
	reads "CSV 1 0 0" --asn 64496 list
	list 192.0.2.1,64496 192.0.2.2,900
	refuses 'no column of AS numbers' --asn 64496 list
	list 192.0.2.1,XA,XB
	refuses 'or several that could be' --country XA list
}

@test "a choice that matches nothing is an error, even by force" {
	list network,country 192.0.2.0/24,XA
	refuses '--country XB matches no row' --force --country XB list
	refuses 'no column of AS numbers' --asn 64496 list
	refuses 'no column "city"; its columns are 1 "network", 2 "country"' --where city=x list
	refuses 'two letters' --country Germany list
	refuses 'compare with a number' --where 'country>XA' list
	list '["192.0.2.1"]'
	refuses 'no row has such a field' --country XA list
	refuses 'this is a nginx list' --country XA "$samples/nginx.conf"
	refuses 'which AS announces' --asn 64496 "$samples/delegated.txt"
}

@test "a table of much of the world is refused until rows are chosen" {
	for table in 'network,geoname_id\n0.0.0.0/2,1\n64.0.0.0/2,2' '0.0.0.0/2 XA;\n64.0.0.0/2 XB;' \
		'2400::/12,AS64496\n2600::/12,AS64497' '{"net":"0.0.0.0/2","cc":"XA"}\n{"net":"64.0.0.0/2","cc":"XB"}'; do
		list "$table"
		refuses 'covers much of the world; choose rows' --force list
	done
	list 0.0.0.0/2,XA 64.0.0.0/2,XA
	reads "CSV 2147483648 0 0"
	refuses "whole delegation file; choose rows" --force "$samples/delegated.txt"
	list 0.0.0.0/2,XA 64.0.0.0/2,XB 192.0.2.1,-
	refuses 'or take every row with --country all'
	reads "CSV 2147483649 0 0" --country all list
}

@test "a MaxMind database gives the chosen prefixes once, without IPv6's aliases of IPv4" {
	"$BATS_TEST_DIRNAME/write-mmdb" 192.0.2.0/24=XA=64496 198.51.100.0/25=XB=64496 2001:db8::/126=XA=64497 >list
	reads "MaxMind 256 4 0" --country XA list
	reads "MaxMind 384 0 0" --asn 64496 - < <(gzip <list)
	reads "MaxMind 0 4 0" --where 'autonomous_system_number>64496' --where country.iso_code=XA list
	refuses 'a MaxMind database; choose rows'
	reads "MaxMind 384 4 0" --country all list
	head -c -20 list >short
	refuses 'damaged MaxMind database' --country XA short
}

@test "a large MaxMind database is known by its start" {
	# shellcheck disable=SC2046 # one word for each prefix
	"$BATS_TEST_DIRNAME/write-mmdb" $(seq -f '2001:db8:%g::1/128=XA=64496' 400) >GeoLite2.mmdb
	(($(stat -c %s GeoLite2.mmdb) > 128 * 1024))
	touch LICENSE.txt COPYRIGHT.txt
	tar czf list LICENSE.txt GeoLite2.mmdb COPYRIGHT.txt
	reads "MaxMind 0 400 0" --country XA list
}

@test "why names an entry's country and AS, or shows its comment" {
	"$BATS_TEST_DIRNAME/write-mmdb" 203.0.113.0/24=XA=64496 >geo.mmdb
	bloomwall load --force --country XA geo.mmdb
	run -0 bloomwall why 203.0.113.7
	[[ $output == *"XA AS64496"* ]]
	list '198.51.100.0/24 ; SBL1' '203.0.113.0/24 ; SBL2 \x1b[2J'
	bloomwall load --force list
	run -0 bloomwall why 203.0.113.7
	bloomwall unload
	[[ $output == *'list:2'*'SBL2 \x1b[2J'* ]]
}

@test "each kind of archive gives its one list, from a file or a pipe, unless it is cut off" {
	mkdir -p feed/__MACOSX
	seq -f '2001:db8::%g' 9999 >feed/hosts.txt
	echo 'Our list' | tee feed/README feed/__MACOSX/._hosts.txt >feed/LICENSE.txt
	for pack in 'xz -c feed/hosts.txt' 'bzip2 -c feed/hosts.txt' 'zstd -qc feed/hosts.txt' \
		'zip -qr - feed' 'tar cz feed' 'tar cJ feed' 'tar c feed'; do
		$pack >list
		reads "plain 0 9999 0" - < <(cat list)
		truncate -s $(($(stat -c %s list) / 2)) list
		refuses 'cut-off' --force list
	done
	xz </dev/null >list
	reads "plain 0 0 0"
}

@test "a wrong checksum refuses the file" {
	hosts 9 >hosts.txt
	zip -q0 - hosts.txt | LC_ALL=C sed 's/192.0.2.9/192.0.2.0/' >list
	refuses damaged --force list
	{ gzip <hosts.txt | head -c -8 && printf '\0\0\0\0Z\0\0\0'; } >list
	refuses 'damaged gzip' --force list
}

@test "an archive with several lists, or none, is refused" {
	hosts 1 | tee a.txt b.csv >README
	zip -q two.zip a.txt b.csv
	refuses 'several files that could be the list, such as a.txt and b.csv' --force two.zip
	tar cf list README
	refuses 'no list in it'
	touch .{1..1001}
	tar cf list .[1-9]*
	refuses 'over 1000 files'
}

@test "an archive bomb is refused" {
	yes '# a long comment, again and again' | head -c 70M >big
	for pack in 'zstd -qc big' 'zip -q - big' 'tar c --zstd big'; do
		$pack >list
		refuses 'expands past the limit of 250 times' --force list
	done
}

@test "a second layer of compression is not unpacked, as it can hide endless work" {
	printf 'P*M\x18\0\0\0\0%.0s' {1..1000} >skipped
	{ hosts 1 | zstd -q && cat skipped; } >once
	reads "plain 1 0 0" once
	zstd -q <once >list
	refuses 'binary data' --force list
}

@test "a packed file may hold many rows, unless most repeat" {
	for row in 192.0.2.1 '!192.0.2.1' '{"ip": "2001:db8::/32"}' '-A INPUT -s 192.0.2.1,192.0.2.2 -j DROP' \
		'Allow from 192.0.2.1'; do
		yes -- "$row" | head -n 3000000 | zstd -q >list
		refuses 'limit of 16 MiB of rows that mostly repeat' --force list
	done
	printf '%s\n' 2001:db8:{0..499}:{0..499}::/64 | xz -0 >list
	reads "plain 0 4611686018427387904000000 0"
}

@test "UTF-16 with its mark is read, across windows too" {
	for mark in '\xff\xfe UTF-16LE' '\xfe\xff UTF-16BE'; do
		{ printf '%b' "${mark% *}" && seq -f $'2001:db8::%g # \xf0\x9f\x8c\xb8\r' 9999 | iconv -f UTF-8 -t "${mark#* }"; } >list
		reads "plain 0 9999 0"
	done
	truncate -s -1 list
	refuses 'cut-off UTF-16' --force list
}
