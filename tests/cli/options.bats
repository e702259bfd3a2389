#!/usr/bin/env bats
# What all commands share: their help, and options that are given twice.
# shellcheck disable=SC2154 # bats sets output and stderr

load network

top=$BATS_TEST_DIRNAME/../..

commands() {
	bloomwall --help | sed -nE '/^Example/q; s/^  ([a-z]+) .*/\1/p'
}

@test "help COMMAND is that command's help" {
	for command in $(commands); do
		run -0 bloomwall help "$command"
		[[ $output == "Usage: bloomwall $command "* && $output == "$(bloomwall "$command" --help)" ]]
	done
	[[ $(bloomwall help) == *$'\nEveryday:\n  status '* && $(bloomwall help help) == "$(bloomwall -h)" ]]
	fails 'no command "ad"' bloomwall help ad
}

@test "every option that takes a value is refused the second time, or is known to add up" {
	local adds_up=' allow asn column country exempt force http interfaces limit ports postfix set source-ports text trusted-proxy where '
	local refused=0
	for command in $(commands); do
		for option in $(bloomwall help "$command" | sed -nE 's/^  (-., |    )--([a-z0-9-]+)\[?=.*/\2/p'); do
			[[ $adds_up == *" $option "* ]] && continue
			fails "--$option is given twice" timeout 20 bloomwall "$command" "--$option=1" "--$option=2"
			((++refused))
		done
	done
	((refused > 30))
	[[ $(grep -rl 'argp_parse(&' "$top/userspace") == */base/options.c ]]
}

@test "a repeat is seen in any spelling, and a value or an argument is none" {
	bloomwall build seven -o a
	bloomwall build six -o ./--filter
	fails "--filter is given twice" bloomwall test --filter a 203.0.113.7 --fil=--filter
	fails "--output is given twice" bloomwall build seven -o b --output c
	[[ ! -e b && ! -e c ]]
	run -0 bloomwall test --json --json --filter --filter 203.0.113.6
	run -1 bloomwall test --filter a --text -- --filter b
}

@test "sets, columns, ports, allow files and text files add up" {
	printf 'create %s hash:ip\n' a b c >dump
	printf 'add %s 203.0.113.%s\n' a 1 b 2 c 3 >>dump
	printf '%s\n' a,b,c 203.0.113.{1,2,3} | paste -sd '\n,,' >table.csv
	echo '[{"a": "203.0.113.1", "b": "203.0.113.2", "c": "203.0.113.3"}]' >records.json
	bloomwall load --set a --set c dump
	verdicts "blocked clear blocked" 203.0.113.{1,2,3}
	bloomwall add --set b --set c --set b - <dump
	[[ $(bloomwall bans --json | jq -r '[.bans[].owner] | sort | join(" ")') == "b c" ]]
	bloomwall del 203.0.113.{2,3}
	for file in table.csv records.json; do
		bloomwall load --column a --column c "$file"
		verdicts "blocked clear blocked" 203.0.113.{1,2,3}
	done
	bloomwall load --ports tcp/22 --ports tcp/25 seven
	bloomwall add --ports tcp/22 --ports tcp/25 203.0.113.6
	verdicts "blocked clear blocked blocked clear blocked" 'tcp 203.0.113.'{6,7}':9 -> 192.0.2.1:'{22,23,25}
	bloomwall del --ports tcp/22 --ports tcp/25 203.0.113.6
	echo one >one
	echo two >two
	bloomwall load --allow six --allow seven --text one --text two six seven
	verdicts "clear clear" 203.0.113.{6,7}
	verdicts "blocked blocked" --text one two
}
