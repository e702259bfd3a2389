#!/usr/bin/env bats
# The examples in README.md, docs/ and --help, taken from there and run.
# shellcheck disable=SC2154 # bats sets output and stderr

load network

top=$BATS_TEST_DIRNAME/../..

# These need a feed's server, the module or a minute, and have tests of their own.
not_run='bloomwall (update|bind|monitor|serve|service)'

sudo() {
	"$@"
}

make_files() {
	local name
	for name in {ipsum,spamhaus-drop,dshield-block,hosts,country,ten,office}.txt feeds/a; do
		install -D seven "$name"
	done
	echo mailinator.com | tee domains.txt >disposable-domains.txt
	printf '%s\n' 192.0.2.1 192.0.2.1 198.51.100.0/24 10.1.2.3 >feed.txt
	printf '\xd4\xc3\xb2\xa1\2\0\4\0%b\xff\xff\0\0\1\0\0\0' '\0\0\0\0\0\0\0\0' |
		tee traffic.pcap >attack.pcap
	ip link add eth1 type veth
}

# blocks LANGUAGE PAGE
blocks() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`/{/^\`\`\`/!p}" "$2"
}

# Runs the lines of stdin that call bloomwall or write a file for it. Status 1 is an answer, not a failure.
run_lines() {
	local line
	while read -r line; do
		[[ $line =~ ^(sudo )?(bloomwall|printf) && ! $line =~ $not_run ]] || continue
		echo "$line"
		eval "${line//\/var\/lib\/prometheus\/node-exporter\//}" </dev/null || (($? == 1))
		((++ran))
	done
}

# Takes out what depends on the clock or on a random seed.
steady() {
	sed -E 's/59m[0-9]+s/1h/; s/since [0-9TZ:-]+/since/; /^\$ .*--bits/,$ { /^\$/!d }'
}

@test "the commands of each page work in their order" {
	local ran=0
	make_files
	for page in "$top"/README.md "$top"/docs/*.md; do
		bloomwall load seven
		run_lines < <(blocks sh "$page")
		bloomwall unload 2>/dev/null
	done
	((ran > 25))
}

@test "the example in each command's help works" {
	local ran=0
	make_files
	for command in $(bloomwall --help | sed -nE '/^Example/q; s/^  ([a-z]+) .*/\1/p'); do
		bloomwall load seven
		run_lines < <(bloomwall "$command" --help | sed '1,/^Example/d')
	done
	((ran > 15))
}

@test "each session that a page shows has the output that it shows" {
	make_files
	for page in "$top"/docs/*.md; do
		blocks console "$page" | tee -a all >shown
		grep '^\$ ' shown | while read -r line; do
			echo "$line"
			eval "${line#$ }" </dev/null 2>&1 || (($? == 1))
		done >real
		diff <(steady <shown) <(steady <real)
	done
	[[ -s all ]]
}

@test "each page's configuration is valid, and the manual has every key" {
	for page in "$top"/docs/*.md; do
		blocks ini "$page" >shown
		if grep -q '^\[list ' shown && [[ $page != */integrations.md ]]; then
			bloomwall check --config shown
			echo "$page" >>checked
		fi
	done
	grep -q configuration.md checked
	for key in $(bloomwall check --keys | cut -f 2); do
		grep -q "^| [^|]*\`$key\`" "$top"/docs/{configuration,feeds}.md
	done
}

# The anchors that a page's headings give.
anchors() {
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	sed -nE '/^```/,/^```/d; /^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$1"
}

@test "each link leads to a file and a heading, and the README lists every page" {
	local links=0 target
	for page in "$top"/{README,CHANGELOG}.md "$top"/docs/*.md; do
		while IFS='#' read -r file anchor; do
			echo "$page: $file#$anchor"
			target=${page%/*}/${file:-${page##*/}}
			[[ -e $target ]]
			[[ -z $anchor ]] || anchors "$target" | grep -qx -- "$anchor"
			((++links))
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
		[[ $page != "$top"/docs/* ]] || grep -qF "](docs/${page##*/})" "$top/README.md"
	done
	((links > 50))
}

@test "the demo gives the verdicts that it expects, and no warning" {
	cd "$top"
	run -0 --separate-stderr tests/isolate tests/demo/run
	[[ $output == *"203.0.113.7 "*dropped*"detached from demo0" && -z $stderr ]]
}
