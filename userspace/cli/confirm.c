// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "policy/trial.h"
#include "report/terminal.h"

enum action {
	KEEP,
	UNDO = 0x100,
	TIMER
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	(void)argument;
	if (key != UNDO && key != TIMER)
		return ARGP_ERR_UNKNOWN;
	*(enum action *)state->input = key;
	return 0;
}

static int end_trial(enum action action)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (trial_open_settled(&instance, INSTANCE_WRITE, &terminal))
		return -1;
	if (!trial_time_left(&instance))
		return error_fail(&terminal, "nothing is on trial");
	if (action == UNDO ? trial_undo(&instance, NULL, &terminal) :
			     trial_keep(&instance, &terminal))
		return -1;
	report(action == UNDO ? "undone" : "confirmed");
	return 0;
}

int command_confirm(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "undo", UNDO, NULL, 0, "Undo the change now instead", 0 },
		{ TRIAL_TIMER_OPTION, TIMER, NULL, OPTION_HIDDEN, NULL, 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.children = outcome_children,
		.doc = "Keep what `load --try` or `attach --try` changed. It works from any terminal.\v"
		       "Example:\n  bloomwall load --try 60s country.txt\n  bloomwall confirm",
	};
	enum action action = KEEP;
	int result;

	options_parse(&argp, argc, argv, 0, NULL, &action);
	result = action == TIMER ? trial_wait(&terminal) : end_trial(action);
	return outcome_finish(!result, result);
}
