// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `limit`. */
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/settings_options.h"
#include "cli/trial_options.h"
#include "config/limit_settings.h"
#include "policy/limits.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

enum {
	KEY_REMOVE = 0x100,
	KEY_FIRST_SETTING,
};

struct arguments {
	struct limit limit;
	bool has_settings;
	bool remove;
	struct load_request *request;
};

static const char *check_arguments(const struct arguments *arguments)
{
	if (!*arguments->limit.name)
		return "name the limit; `bloomwall status` shows those in force";
	if (arguments->remove)
		return arguments->has_settings ? "--remove takes only the limit's name" : NULL;
	return limit_conflict(&arguments->limit);
}

static void take_setting(struct argp_state *state, const struct setting *setting, const char *value)
{
	struct arguments *arguments = state->input;
	const char *problem = limit_setting_apply(setting, &arguments->limit, value ?: "yes");

	if (problem)
		argp_error(state, "--%s: %s", setting->name, problem);
	arguments->has_settings = true;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	const char *problem = NULL;

	switch (key) {
	case KEY_REMOVE:
		arguments->remove = true;
		break;
	case ARGP_KEY_INIT:
		state->child_inputs[0] = arguments->request;
		break;
	case KEY_FIRST_SETTING ... KEY_FIRST_SETTING + LIMIT_SETTINGS - 1:
		take_setting(state, &limit_settings[key - KEY_FIRST_SETTING], argument);
		break;
	case ARGP_KEY_ARG:
		if (state->arg_num)
			return ARGP_ERR_UNKNOWN;
		problem = limit_set_name(&arguments->limit, argument);
		break;
	case ARGP_KEY_END:
		problem = check_arguments(arguments);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	if (problem)
		argp_error(state, "%s", problem);
	return 0;
}

static int run(struct change *change, const struct limit *limit)
{
	const bool dry_run = change->request.dry_run;

	if (!dry_run && upgrade_begin(0, &terminal))
		return -1;
	if (limit_change(change, limit, &terminal))
		return -1;
	summary_of_limit(change);
	return dry_run ? 0 : upgrade_finish(0, &change->changed, &terminal);
}

int command_limit(int argc, char **argv)
{
	struct argp_option options[LIMIT_SETTINGS + 2] = {
		{ "remove", KEY_REMOVE, NULL, 0, "Take the limit away, with its bans", 0 },
	};
	const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "NAME",
		.doc = "Drop what is sent above a rate. It replaces the limit of that NAME, and keeps the others and the lists. --traffic and --rate are required.\v"
		       "Example:\n  bloomwall limit ssh --traffic syn --ports tcp/22 --rate 10/m --burst 20\n"
		       "  bloomwall limit --remove ssh",
		.children = trial_children,
	};
	AUTO_CHANGE struct change change = { 0 };
	struct arguments arguments = { .request = &change.request };
	int result;

	for (int i = 0; i < LIMIT_SETTINGS; i++)
		options[1 + i] = setting_as_option(&limit_settings[i], KEY_FIRST_SETTING + i);
	options_parse(&argp, argc, argv, 0, NULL, &arguments);
	result = run(&change, &arguments.limit);
	return outcome_finish(change.changed, result);
}
