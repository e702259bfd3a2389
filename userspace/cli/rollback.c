// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/trial_options.h"
#include "kernel/former.h"
#include "policy/rollback.h"
#include "report/summary.h"
#include "report/terminal.h"

#define KEY_ONLY 0x100

struct arguments {
	struct rollback rollback;
	struct load_request *request;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case KEY_ONLY:
		arguments->rollback.only = argument;
		return 0;
	case ARGP_KEY_INIT:
		state->child_inputs[0] = arguments->request;
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num ||
		    !generation_number_parse(argument, &arguments->rollback.number) ||
		    !arguments->rollback.number)
			argp_error(state,
				   "give the number of one generation, as `bloomwall log` has it");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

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
	static const struct argp_option options[] = {
		{ "only", KEY_ONLY, "NAME", 0, "Put back only this list", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "[GENERATION]",
		.doc = "Put an earlier generation in force again: by default the one before the last change, or with --only before that list's last change. It outlasts reboots, and nothing refreshes what was rolled back until `bloomwall update NAME` or `bloomwall load`.\v"
		       "Example:\n  bloomwall load ipsum.txt\n  bloomwall rollback",
		.children = trial_children,
	};
	AUTO_CHANGE struct change change = { 0 };
	struct arguments arguments = { .request = &change.request };
	int result;

	options_parse(&argp, argc, argv, 0, NULL, &arguments);
	result = rollback_change(&arguments.rollback, &change, &terminal);
	if (!result) {
		tell(&arguments.rollback, &change);
		result = change.request.dry_run ? 0 : former_check_replaced(&terminal);
	}
	return outcome_finish(change.changed, result);
}
