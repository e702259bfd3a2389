// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/shared_options.h"
#include "kernel/former.h"
#include "policy/rollback.h"
#include "report/summary.h"
#include "report/terminal.h"

static void tell(const struct rollback *rollback, struct change *change)
{
	const struct held_list *held;

	summary_of_change(change);
	if (change->request.dry_run || !change->is_new)
		return;
	report("generation %" PRIu64 " has %s%s of generation %" PRIu64, change->next.number,
	       rollback->only ? "the list " : "the policy", rollback->only ?: "", rollback->taken);
	vec_for_each(held, &change->next.lists) {
		if (held->flags & HELD_ROLLED_BACK && !(held->flags & HELD_BY_HAND)) {
			report("nothing refreshes what was rolled back, until `bloomwall update NAME` or `bloomwall load`");
			return;
		}
	}
}

int command_rollback(int argc, char **argv)
{
	static const char doc[] =
		"Put an earlier generation in force again: by default the one before the last change, or with --only before that list's last change. It outlasts reboots, and nothing refreshes what was rolled back until `bloomwall update NAME` or `bloomwall load`.\v"
		"Example:\n  bloomwall load ipsum.txt\n  bloomwall rollback";
	AUTO_CHANGE struct change change = { 0 };
	struct rollback rollback = { 0 };
	struct operands numbers;
	int result;

	option_text("only", "NAME", &rollback.only, "Put back only this list");
	options_change(&change.request);
	numbers = options_parse(argc, argv, "[GENERATION]", doc);
	if (numbers.count &&
	    (numbers.count > 1 || !generation_number_parse(numbers.at[0], &rollback.number) ||
	     !rollback.number))
		usage_fail("give the number of one generation, as `bloomwall log` has it");
	result = rollback_change(&rollback, &change, &terminal);
	if (!result) {
		tell(&rollback, &change);
		result = change.request.dry_run ? 0 : former_check_replaced(&terminal);
	}
	return outcome_finish(change.changed, result);
}
