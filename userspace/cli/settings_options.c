// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/settings_options.h"

void option_setting(const struct setting *setting, option_reader *read, void *target)
{
	option_call(setting->name, setting->value, read, target, setting->help)->adds_up =
		setting->traits & SETTING_REPEATS;
}

static void read_setting(void *target, const char *name, char *value)
{
	struct given_settings *given = target;
	const char *problem = setting_apply(setting_find(name, true), &given->global, &given->list,
					    value ?: "yes");

	if (problem)
		usage_fail("--%s: %s", name, problem);
}

void options_settings(struct given_settings *given, enum setting_trait step)
{
	if (step == SETTING_READ)
		option_flag("force", &given->list.read.force,
			    "Take a list although it looks damaged");
	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->traits & step && !(setting->traits & SETTING_KEY_ONLY))
			option_setting(setting, read_setting, given);
}

void given_settings_check(const struct given_settings *given)
{
	const char *problem = settings_conflict(&given->list);

	if (problem)
		usage_fail("%s", problem);
}

void given_settings_free(struct given_settings *given)
{
	config_free(&given->global);
	config_list_free(&given->list);
}
