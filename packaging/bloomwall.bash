# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# Bash completion. Commands and options come from --help; what matches nothing falls back to files.

_bloomwall_interfaces() {
	local path
	for path in /sys/class/net/*/ifindex; do
		path=${path%/*}
		echo "${path##*/}"
	done
}

# Prints the candidates for the word under the cursor, one a line.
_bloomwall_words() {
	local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}

	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		"$program" --help | sed -nE '/^Example/q; s/^  ([a-z]+) .*/\1/p'
		[[ $command == help ]] || printf '%s\n' help --help --version --json
	elif [[ $current == -* ]]; then
		"$program" "$command" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p'
	elif [[ $previous == --mode ]]; then
		printf '%s\n' native tc generic dispatcher
	elif [[ $command == service ]]; then
		printf '%s\n' start online reconcile save stop
	elif [[ $command == detach ]]; then
		_bloomwall_interfaces
	elif [[ $command == attach ]]; then
		local word
		for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
			[[ -e /sys/class/net/$word/ifindex ]] && return
		done
		_bloomwall_interfaces
	fi
}

_bloomwall() {
	local word
	COMPREPLY=()
	while read -r word; do
		[[ $word != "$2"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done < <(_bloomwall_words "$@" 2>/dev/null)
}

complete -o default -F _bloomwall bloomwall
