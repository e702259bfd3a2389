// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/trial_options.h"

#include "base/units.h"
#include "cli/outcome.h"
#include "policy/change.h"

enum {
	KEY_DRY_RUN = 0xa00,
	KEY_TRY
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct load_request *request = state->input;

	if (key == KEY_DRY_RUN)
		request->dry_run = true;
	else if (key != KEY_TRY)
		return ARGP_ERR_UNKNOWN;
	else if (!duration_parse(argument, &request->trial))
		argp_error(state, "--try takes a duration such as 60s or 5m");
	return 0;
}

static const struct argp_option options[] = {
	{ "dry-run", KEY_DRY_RUN, NULL, 0, "Show what would change, and change nothing", 0 },
	{ "try", KEY_TRY, "TIME", 0, "Undo this after TIME, unless `bloomwall confirm` is run", 0 },
	{ 0 },
};

const struct argp trial_argp = { .options = options, .parser = parse };

const struct argp_child trial_children[] = { { .argp = &trial_argp },
					     { .argp = &outcome_argp },
					     { 0 } };
