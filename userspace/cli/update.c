// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/message.h"
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "kernel/marks.h"
#include "report/summary.h"

#define MARK_UPDATE MARK_UNSAVED "failure_note"

enum {
	KEY_FORCE = 0x100,
	KEY_DUE
};

struct arguments {
	struct vec forced; /* const char *: the NAME of each --force, or NULL where it has none */
	struct vec names;  /* const char * */
	bool due;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case KEY_FORCE:
	case ARGP_KEY_ARG:
		*vec_push(key == KEY_FORCE ? &arguments->forced : &arguments->names, const char *) =
			argument;
		return 0;
	case KEY_DUE:
		arguments->due = true;
		return 0;
	case ARGP_KEY_END:
		if (arguments->due && arguments->names.count)
			argp_error(state, "give either --due or the names of feeds");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int check_names(const struct config *config, const struct vec *names)
{
	const char *const *name;

	vec_for_each(name, names) {
		const struct config_list *list = *name ? config_find(config, *name) : NULL;

		if (*name && !list)
			return fail("%s has no [list %s]", config_path(), *name);
		if (list && !list->enabled)
			return fail("[list %s] has `enabled = no`", *name);
	}
	return 0;
}

static bool has_name(const struct vec *names, const char *wanted)
{
	const char *const *name;

	vec_for_each(name, names)
		if (*name && !strcmp(*name, wanted))
			return true;
	return false;
}

/* A bare --force is for the lists that are named, or else for all. */
static void mark_forced(struct config *config, const struct arguments *arguments)
{
	struct config_list *list;
	const char *const *name;

	vec_for_each(name, &arguments->forced)
		vec_for_each(list, &config->lists)
			list->read.force |= *name ? !strcmp(*name, list->name) :
						    !arguments->names.count ||
							    has_name(&arguments->names, list->name);
}

static void tell(const struct config_list *feed, const char *text)
{
	report("%s: %s", feed->name, text);
}

/* On a full or read-only disk, a list's failure cannot be noted where `status` looks for it. */
static void note_unnoted_failure(const struct config *config, const char *failure)
{
	const struct config_list *list;

	vec_for_each(list, &config->lists)
		if (failure && store_health(list).failed)
			failure = NULL;
	if (failure)
		mark_set(MARK_UPDATE, failure);
	else
		mark_clear(MARK_UPDATE);
}

static int update(struct config *config, const struct arguments *arguments, struct change *change)
{
	const struct fetch_request fetching = {
		.due = arguments->due,
		.names = arguments->names.count ? &arguments->names : NULL,
		.tell = arguments->due ? NULL : tell,
	};
	AUTO_CONFIGURED struct configured configured = { .config = config,
							 .occasion = OCCASION_UPDATE };
	AUTO_CLOSE const int lock = store_lock(config);
	AUTO_FREE char *unfetched = NULL;
	int result;

	if (lock < 0 || feeds_fetch(config, &fetching))
		unfetched = must(strdup(last_message()));
	if (lock < 0)
		configured.occasion = OCCASION_START;
	if (!config->lists.count && !arguments->due)
		say("no list is enabled in %s", config_path());
	result = configured_change(&configured, change);
	note_unnoted_failure(config, unfetched);
	if (!configured.failure && unfetched)
		configured.failure = must(strdup(unfetched));
	return summary_of_configured(&configured, change, result);
}

int command_update(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "due", KEY_DUE, NULL, 0, "Fetch only the feeds whose interval has passed", 0 },
		{ "force", KEY_FORCE, "NAME", OPTION_ARG_OPTIONAL | OPTION_ADDS_UP,
		  "Take the list NAME, or every list, although it looks damaged", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "[NAME...]",
		.doc = "Fetch the feeds of the configuration file, or those named, and reload what has changed. A feed that fails keeps its last good copy, and makes the exit status 2. Lists that were loaded by hand or are on trial stay in force.\v"
		       "Example:\n  bloomwall update",
		.children = outcome_children,
	};
	struct arguments arguments = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	AUTO_CHANGE struct change change = { 0 };
	int result = -1;

	options_parse(&argp, argc, argv, 0, NULL, &arguments);
	if (!config_read(&config) && !check_names(&config, &arguments.forced) &&
	    !check_names(&config, &arguments.names)) {
		mark_forced(&config, &arguments);
		result = update(&config, &arguments, &change);
	}
	vec_free(&arguments.forced);
	vec_free(&arguments.names);
	return outcome_finish(change.changed, result);
}
