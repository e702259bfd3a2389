// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/settings_options.h"

#include "base/options.h"

enum {
	KEY_FORCE = 0x500,
	KEY_FIRST_SETTING,
};

static struct argp_option read_options[SETTINGS_MAX + 1] = {
	{ "force", KEY_FORCE, NULL, 0, "Take a list although it looks damaged", 0 },
};
static struct argp_option build_options[SETTINGS_MAX], load_options[SETTINGS_MAX];

struct argp_option setting_as_option(const struct setting *setting, int key)
{
	return (struct argp_option){
		.name = setting->name,
		.key = key,
		.arg = setting->value,
		.flags = setting->traits & SETTING_REPEATS ? OPTION_ADDS_UP : 0,
		.doc = setting->help,
	};
}

static void add_options(struct argp_option *option, enum setting_trait step)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->traits & step && !(setting->traits & SETTING_KEY_ONLY))
			*option++ = setting_as_option(setting, KEY_FIRST_SETTING +
								       (int)(setting - settings));
}

static void __attribute__((constructor)) make_options(void)
{
	add_options(read_options + 1, SETTING_READ);
	add_options(build_options, SETTING_BUILD);
	add_options(load_options, SETTING_LOAD);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct given_settings *given = state->input;
	const struct setting *setting;
	const char *problem;

	if (key == KEY_FORCE) {
		given->list.read.force = true;
		return 0;
	}
	if (key == ARGP_KEY_END && settings_conflict(&given->list))
		argp_error(state, "%s", settings_conflict(&given->list));
	if (key < KEY_FIRST_SETTING || key >= KEY_FIRST_SETTING + SETTINGS_MAX)
		return ARGP_ERR_UNKNOWN;
	setting = &settings[key - KEY_FIRST_SETTING];
	problem = setting_apply(setting, &given->global, &given->list, argument ?: "yes");
	if (problem)
		argp_error(state, "--%s: %s", setting->name, problem);
	return 0;
}

const struct argp read_settings_argp = { .options = read_options, .parser = parse };
const struct argp build_settings_argp = { .options = build_options, .parser = parse };
const struct argp load_settings_argp = { .options = load_options, .parser = parse };

void given_settings_free(struct given_settings *given)
{
	config_free(&given->global);
	config_list_free(&given->list);
}
