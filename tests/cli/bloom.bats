#!/usr/bin/env bats
# The Bloom filter as a tool of its own: --approximate, --text, plan, inspect and filter files.
# shellcheck disable=SC2154 # bats sets output and stderr

load network

gives() {
	[[ $(jq -c "$1" <<<"$output") == "$2" ]]
}

some_hosts() {
	seq "$@" | awk '{ printf "11.%d.%d.%d\n", $1 / 65536, $1 / 256 % 256, $1 % 256 }'
}

@test "plan gives the textbook values" {
	run -0 bloomwall plan --json --entries 1M --rate 1%
	gives '[(.classic.bits_per_entry * 10 | round), .classic.hashes]' '[96,7]'
	gives '.bloomwall.rate <= 0.01 and .bloomwall.bits < .classic.bits * 1.15' true
	run -0 bloomwall plan --json --bits 64 --hashes 3 --entries 10
	gives '[.classic.rate, .bloomwall.rate] | map(. * 100 | round)' '[5,5]'
}

@test "plan finds any one of entries, memory and rate from the other two" {
	run -0 bloomwall plan --json --memory 1MiB --rate 1e-4
	entries=$(jq .bloomwall.entries <<<"$output")
	run -0 bloomwall plan --json --memory 1MiB --entries "$entries"
	gives '.bloomwall | [.bytes, (.rate * 1e6 | round)]' '[1048576,100]'
	run -2 bloomwall plan --entries 10
	run -2 bloomwall plan --entries 10 --rate 0.5
	run -2 bloomwall plan --entries 10 --memory 1MiB --bits 64
	[[ $output == *"give either --memory or --bits"* ]]
}

@test "a rate that no filter can reach is refused at once" {
	some_hosts 1000 >hosts
	run -2 bloomwall build --approximate 1e-9 --hashes 1 hosts -o filter
	[[ $output == *"leave out --hashes"* ]]
	run -2 bloomwall plan --entries 10G --rate 1e-9
}

@test "plan --measure finds the rate that it predicts" {
	run -0 bloomwall plan --json --entries 200k --rate 0.05 --measure
	gives '.measured | [length, (last | .rate / .predicted_rate | . > 0.9 and . < 1.1)]' '[10,true]'
}

@test "plan knows the exact mode's size" {
	some_hosts 300000 >hosts
	# A build whose random hashes are unlucky twice takes a larger table.
	for try in 1 2 3; do
		bloomwall build hosts -o "filter$try"
	done
	run -0 bloomwall plan --json --entries 300k --rate 1%
	gives ".exact.ipv4_bytes / $(stat -c %s filter[123] | sort -n | head -n 1) * 100 | round" 100
}

@test "approximate hosts drop under one name and read maybe, while prefixes stay exact" {
	echo 198.51.100.0/24 >prefix
	run -0 --separate-stderr bloomwall attach eth0 --approximate 1e-9 seven prefix
	[[ $stderr == *"of innocent sources will be dropped"* ]]
	run ! ping_from 203.0.113.7 0.2
	gets_through 203.0.113.6
	status_is '[.dropped.approximate.packets, .dropped.listed.packets]' '[1,0]'
	run -0 bloomwall test 203.0.113.7 2001:db8::7 198.51.100.1 203.0.113.6
	[[ $(cut -f 2 <<<"$output" | xargs) == "maybe maybe blocked clear" ]]
}

@test "each approximate build picks other innocent sources, and the allowlist frees them" {
	some_hosts 2000 >hosts
	for round in 1 2; do
		bloomwall load --approximate 0.1 hosts
		some_hosts 3000 5000 | bloomwall test - | awk '$2 == "maybe" { print $1 }' >"unlucky$round"
	done
	(($(sort unlucky1 unlucky2 | uniq -d | wc -l) < $(wc -l <unlucky1) / 2))
	bloomwall load --approximate 0.1 --allow unlucky2 hosts
	run -1 bloomwall test - <unlucky2
}

@test "a list with options of its own stays exact under --approximate" {
	bloomwall load --approximate 0.1 --inbound seven
	run -0 bloomwall test 203.0.113.7
	[[ $output == *blocked ]]
}

@test "text keys match byte for byte, exactly or approximately, and XDP ignores them" {
	printf '%s\r\n' spam.example 'Two  Words' 203.0.113.7 >words
	bloomwall attach eth0 --text words
	run -0 bloomwall test --text spam.example 'Two  Words' 'two  words' spam.exampl
	[[ $(cut -f 2 <<<"$output" | xargs) == "blocked blocked clear clear" ]]
	gets_through 203.0.113.7
	run -0 bloomwall why --json --text 'Two  Words'
	gives '.lists[] | [.list, .line]' '["words",2]'
	bloomwall load --approximate 1e-9 --text words
	run -0 bloomwall test --text spam.example ham.example
	[[ $(cut -f 2 <<<"$output" | xargs) == "maybe clear" ]]
}

@test "inspect draws each bit of a tiny filter, and marks the probes" {
	some_hosts 10 >ten
	bloomwall build --bits 64 --hashes 3 ten -o tiny
	run -0 bloomwall inspect --json --filter tiny 11.0.0.1
	gives '[.verdict, (.filters[] | .bits, .hashes, (.probes | map(.set)))]' '["maybe",64,3,[true,true,true]]'
	facts=$output
	run -0 bloomwall inspect --filter tiny 11.0.0.1
	output=$(jq -R '.[13:] | split("")' <<<"${lines[1]}")
	gives length 64
	gives 'indices("1")' "$(jq -c '[.filters[].probes[].bit] | unique' <<<"$facts")"
	gives 'map(select(. != "·")) | length' "$(jq '.filters[].fill * 64 | round' <<<"$facts")"
}

@test "inspect explains a false positive that the exact table clears" {
	some_hosts 100000 >hosts
	bloomwall build hosts -o filter
	for host in $(some_hosts 200000 202000); do
		run -0 bloomwall inspect --filter filter "$host"
		[[ $output == *"A probed bit is clear"* ]] || break
	done
	[[ $output == *"a false positive, which the exact table cleared"*"$host"$'\t'clear ]]
}

@test "a filter file loads with no lists at hand, and each host spares its own addresses" {
	echo 192.0.2.0/24 >own
	bloomwall build seven own -o filter
	rm seven own
	run -0 bloomwall test --filter filter 192.0.2.1
	bloomwall attach eth0 filter
	run ! ping_from 203.0.113.7 0.2
	status_is '.lists | map([.name, .packets])' '[["seven",1],["own",0]]'
	run -1 bloomwall test 192.0.2.1
	run -0 bloomwall why 192.0.2.2
	[[ $output == *"list own"* ]]
}

@test "a damaged filter file, or one of another version, is refused and changes nothing" {
	bloomwall load six
	bloomwall build seven -o good
	head -c 5000 good >short
	cp good flipped
	printf '\377' | dd of=flipped bs=1 seek=4200 conv=notrunc status=none
	cp good newer
	printf '\177' | dd of=newer bs=1 seek=8 conv=notrunc status=none
	for file in short flipped newer; do
		run -2 bloomwall load "$file"
		run -2 bloomwall test --filter "$file" 203.0.113.7
	done
	[[ $output == *version* ]]
	status_is '.lists[].name' six
}

@test "build says where an allowlist belongs, and its help offers none" {
	run -2 bloomwall build --allow seven seven -o filter
	[[ $output == *"holds no allowlist"*load* && $(bloomwall build --help) != *"--allow="* ]]
}

@test "a build that fails leaves the old file as it was" {
	bloomwall build seven -o filter
	cp filter before
	echo '<html><body>Not found</body></html>' >page
	run -2 bloomwall build page -o filter
	cmp filter before
}

# Each was built, and its answers were given, by the release that had its format.
@test "stored filter files of each format give the answers that they gave, false positives too" {
	files=("$BATS_TEST_DIRNAME"/stored/*.bloom)
	((${#files[@]} >= 9))
	for file in "${files[@]}"; do
		answers=${file%.bloom}.answers
		bloomwall load "$file"
		for filter in "" "--filter=$file"; do
			{
				cut -f 1 "$answers" | grep -v example | bloomwall test ${filter:+"$filter"} -
				cut -f 1 "$answers" | grep example | bloomwall test ${filter:+"$filter"} --text - || true
			} | diff - "$answers"
		done
	done
}

@test "XDP drops by a stored approximate filter, and inspect finds a key's bits in it" {
	file=$BATS_TEST_DIRNAME/stored/many-hashes-3.bloom
	bloomwall attach eth0 "$file"
	run ! ping_from 203.0.113.7 0.2
	gets_through 203.0.113.6
	run -0 bloomwall inspect --json 203.0.113.7
	gives '.filters[] | [.bits, (.probes | length), all(.probes[]; .set)]' '[3000,20,true]'
}

@test "--bits and --hashes are kept to, and inspect finds a listed key's bits, in either layout" {
	some_hosts 100 >hosts
	echo spam.example >words
	for pinned in "4096 4" "4096 8" "4096 24" "4096 7" "1000 8" "512 16" "8192 40"; do
		read -r bits hashes <<<"$pinned"
		bloomwall build --bits "$bits" --hashes "$hashes" hosts --text words -o filter
		for key in 11.0.0.1 "--text spam.example"; do
			# shellcheck disable=SC2086 # an option and a key
			run -0 bloomwall inspect --json --filter filter $key
			gives '[.verdict, (.filters[] | .bits, (.probes | length), all(.probes[]; .set))]' \
				"[\"maybe\",$bits,$hashes,true]"
		done
	done
}
