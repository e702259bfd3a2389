// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "policy/trial.h"
#include "report/terminal.h"

static int end_trial(bool undoes)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (trial_open_settled(&instance, INSTANCE_WRITE, &terminal))
		return -1;
	if (!trial_time_left(&instance))
		return error_fail(&terminal, "nothing is on trial");
	if (undoes ? trial_undo(&instance, NULL, &terminal) : trial_keep(&instance, &terminal))
		return -1;
	report(undoes ? "undone" : "confirmed");
	return 0;
}

int command_confirm(int argc, char **argv)
{
	static const char doc[] =
		"Keep what `load --try` or `attach --try` changed. It works from any terminal.\v"
		"Example:\n  bloomwall load --try 60s country.txt\n  bloomwall confirm";
	bool undoes = false, is_timer = false;
	int result;

	option_flag("undo", &undoes, "Undo the change now instead");
	option_flag(TRIAL_TIMER_OPTION, &is_timer, NULL);
	options_outcome();
	options_parse(argc, argv, NULL, doc);
	result = is_timer ? trial_wait(&terminal) : end_trial(undoes);
	return outcome_finish(!result, result);
}
