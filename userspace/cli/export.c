// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "base/options.h"
#include "cli/commands.h"
#include "lists/syntax.h"
#include "policy/blocked.h"
#include "report/terminal.h"

static void print_prefixes(const struct bw_span *span, enum bw_family family)
{
	const u128 last = addr_number(&span->last, family);

	for (u128 first = addr_number(&span->first, family), host;; first += host + 1) {
		struct entry prefix;

		host = widest_host_bits(first, last);
		prefix = entry_from_span((struct bw_span){ addr_from_number(first, family),
							   addr_from_number(first + host, family) },
					 family);
		puts(entry_format(&prefix).text);
		if (first + host == last)
			return;
	}
}

int command_export(int argc, char **argv)
{
	static const char doc[] =
		"Print the lists with these names, or all that is blocked by address now, as merged prefixes.\v"
		"With no NAME, that takes in the live bans, and leaves out the allowances, the spared hosts, and lists that only count, have ports or judge destinations.\n\n"
		"Example:\n  bloomwall export";
	AUTO_BLOCKED struct blocked blocked = BLOCKED_EMPTY;
	const struct bw_span *span;
	struct operands names;

	names = options_parse(argc, argv, "[NAME...]", doc);
	if (names.count ? blocked_by_lists(&blocked, (const char *const *)names.at, names.count,
					   &terminal) :
			  blocked_now(&blocked, &terminal))
		return EXIT_ERROR;
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		vec_for_each(span, &blocked.spans[family].items)
			print_prefixes(span, family);
	if (blocked.left_out)
		say("left out %" PRIu64 " %s about ports, flows or text", blocked.left_out,
		    entry_or_entries(blocked.left_out));
	return EXIT_OK;
}
