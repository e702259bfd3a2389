// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `limit`. */
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/settings_options.h"
#include "cli/shared_options.h"
#include "config/limit_settings.h"
#include "policy/limits.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

struct given_limit {
	struct limit limit;
	bool has_settings;
};

static void read_setting(void *target, const char *name, char *value)
{
	struct given_limit *given = target;
	const char *problem =
		limit_setting_apply(limit_setting_find(name), &given->limit, value ?: "yes");

	if (problem)
		usage_fail("--%s: %s", name, problem);
	given->has_settings = true;
}

/* Gives the limit its name. Returns NULL, or what is wrong. */
static const char *complete(struct given_limit *given, struct operands names, bool removes)
{
	const char *problem;

	if (!names.count)
		return "name the limit; `bloomwall status` shows those in force";
	problem = limit_set_name(&given->limit, names.at[0]);
	if (problem)
		return problem;
	if (names.count > 1)
		return "Too many arguments";
	if (removes)
		return given->has_settings ? "--remove takes only the limit's name" : NULL;
	return limit_conflict(&given->limit);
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
	static const char doc[] =
		"Drop what is sent above a rate. It replaces the limit of that NAME, and keeps the others and the lists. --traffic and --rate are required.\v"
		"Example:\n  bloomwall limit ssh --traffic syn --ports tcp/22 --rate 10/m --burst 20\n"
		"  bloomwall limit --remove ssh";
	AUTO_CHANGE struct change change = { 0 };
	struct given_limit given = { 0 };
	struct operands names;
	bool removes = false;
	const char *problem;
	int result;

	option_flag("remove", &removes, "Take the limit away, with its bans");
	for (const struct setting *setting = limit_settings; setting->name; setting++)
		option_setting(setting, read_setting, &given);
	options_change(&change.request);
	names = options_parse(argc, argv, "NAME", doc);
	problem = complete(&given, names, removes);
	if (problem)
		usage_fail("%s", problem);
	result = run(&change, &given.limit);
	return outcome_finish(change.changed, result);
}
