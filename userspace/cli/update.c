// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <argp.h>

#include "base/message.h"
#include "cli/commands.h"
#include "cli/configured.h"
#include "feeds/download.h"
#include "feeds/store.h"

#define KEY_FORCE 0x100

/* Collects the NAME of each --force, or NULL where it has none. */
static error_t parse(int key, char *argument, struct argp_state *state)
{
	if (key != KEY_FORCE)
		return ARGP_ERR_UNKNOWN;
	*vec_push(state->input, const char *) = argument;
	return 0;
}

static int mark_forced(struct config *config, const struct vec *names)
{
	struct config_list *list;
	const char *const *name;

	vec_for_each(name, names) {
		if (*name && !config_find(config, *name))
			return fail("%s has no [list %s]", config_path(), *name);
		vec_for_each(list, &config->lists)
			list->read.force |= !*name || !strcmp(*name, list->name);
	}
	return 0;
}

int command_update(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "force", KEY_FORCE, "NAME", OPTION_ARG_OPTIONAL,
		  "Take the list NAME, or every list, although it looks damaged", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.doc = "Fetch the feeds of the configuration file, and reload. A feed that fails keeps its last good copy, and makes the exit status 2. Lists that were loaded by hand or are on trial stay in force.\v"
		       "Example:\n  bloomwall update",
	};
	AUTO_VEC struct vec forced = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	AUTO_CLOSE int lock = -1;
	int result;

	argp_parse(&argp, argc, argv, 0, NULL, &forced);
	if (config_read(&config) || mark_forced(&config, &forced))
		return EXIT_ERROR;
	lock = store_lock(&config);
	if (lock < 0)
		return EXIT_ERROR;
	if (!config.lists.count)
		say("no list is enabled in %s", config_path());
	result = feeds_download(&config);
	result |= configured_apply(&config, &(struct load_request){ .keep_by_hand = true });
	return result ? EXIT_ERROR : EXIT_OK;
}
