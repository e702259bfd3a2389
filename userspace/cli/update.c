// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "config/text.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "generations/confirmed.h"
#include "kernel/former.h"
#include "kernel/marks.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

#define MARK_UPDATE MARK_UNSAVED "failure_note"

struct arguments {
	struct vec forced; /* const char * */
	struct vec names;  /* const char * */
	bool forces_all;   /* those that are named, or else all */
	bool due;
};

static void read_force(void *target, const char *name, char *list)
{
	struct arguments *arguments = target;

	(void)name;
	if (list)
		*vec_push(&arguments->forced, const char *) = list;
	else
		arguments->forces_all = true;
}

static int check_names(const struct config *config, const struct vec *names)
{
	const char *const *name;

	vec_for_each(name, names) {
		const struct config_list *list = config_find(config, *name);

		if (!list)
			return error_fail(&terminal, "%s has no [list %s]", config_path(), *name);
		if (!list->enabled)
			return error_fail(&terminal, "[list %s] has `enabled = no`", *name);
	}
	return 0;
}

/* A forced feed is fetched whole. */
static void mark_forced(struct config *config, struct arguments *arguments)
{
	struct config_list *list;

	vec_for_each(list, &config->lists) {
		if (arguments->forces_all &&
		    (!arguments->names.count || strings_include(&arguments->names, list->name)))
			*vec_push(&arguments->forced, const char *) = list->name;
		list->read.force = strings_include(&arguments->forced, list->name);
	}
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

/*
 * Fills @feeds with the configuration whose feeds to fetch, and @file with the one to put in force.
 * The timer reads the file only on a host that has never had a policy.
 */
static int read_configs(struct configured *configured, bool due, struct config *file,
			struct config *feeds)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };

	if (in_force_read(&policy, &terminal))
		return -1;
	configured->read_under = policy.generation.number;
	configured->refresh.occasion = OCCASION_TIMER;
	if (due && (policy.generation.number || confirmed_is_decided()))
		return config_from_text(feeds, policy.generation.config.text, &terminal);
	if (config_read(file, &terminal))
		return -1;
	configured->refresh.occasion = OCCASION_UPDATE;
	configured->config = file;
	if (!policy.on_trial && config_is_declined(file, &policy.generation))
		return config_from_text(feeds, policy.generation.config.text, &terminal);
	return config_from_text(feeds, file->text, &terminal);
}

static int update(struct arguments *arguments, struct change *change)
{
	const struct fetch_request fetching = {
		.due = arguments->due,
		.names = &arguments->names,
		.tell = arguments->due ? NULL : tell,
	};
	AUTO_CONFIGURED struct configured configured = { .refresh.named = &arguments->names,
							 .refresh.forced = &arguments->forced };
	AUTO_CONFIG struct config file = { 0 }, feeds = { 0 };
	AUTO_CLOSE const int lock = store_lock(&terminal);
	AUTO_FREE char *unfetched = lock < 0 ? must(strdup(terminal.cause)) : NULL;
	int result;

	if (read_configs(&configured, arguments->due, &file, &feeds) ||
	    check_names(&feeds, &arguments->forced) || check_names(&feeds, &arguments->names))
		return -1;
	mark_forced(&feeds, arguments);
	if (lock >= 0 && feeds_fetch(&feeds, &fetching, &terminal))
		unfetched = must(strdup(terminal.cause));
	if (!feeds.lists.count && !arguments->due)
		say("no list is enabled in %s", config_path());
	result = configured_change(&configured, change, &terminal);
	if (!result && configured.is_adopted)
		store_prune(&file, &terminal);
	note_unnoted_failure(&feeds, unfetched);
	if (!configured.refresh.failure && unfetched)
		refresh_note_failure(&configured.refresh, unfetched);
	return summary_of_refresh(&configured.refresh, change, result);
}

int command_update(int argc, char **argv)
{
	static const char doc[] =
		"Read the configuration file, fetch its feeds or those named, and reload what has changed. A feed that fails keeps its last good copy, and makes the exit status 2. Lists that were loaded by hand or are on trial stay in force, and so do those that were rolled back unless they are named.\v"
		"Example:\n  bloomwall update";
	AUTO_CHANGE struct change change = { .request.packs_history = true };
	struct arguments arguments = { 0 };
	struct command_option *force;
	struct operands names;
	int result = -1;

	option_flag(
		"due", &arguments.due,
		"As the timer: keep the configuration that is in force, and fetch only the feeds whose interval has passed");
	force = option_call("force", "NAME", read_force, &arguments,
			    "Take the list NAME, or every list, although it looks damaged");
	force->adds_up = force->value_is_optional = true;
	options_outcome();
	names = options_parse(argc, argv, "[NAME...]", doc);
	if (arguments.due && names.count)
		usage_fail("give either --due or the names of feeds");
	vec_append(&arguments.names, names.at, names.count, sizeof(*names.at));
	if (!(arguments.due && former_refuse(&terminal)) && !upgrade_begin(0, &terminal)) {
		result = update(&arguments, &change);
		if (upgrade_finish(0, &change.changed, &terminal))
			result = -1;
	}
	vec_free(&arguments.forced);
	vec_free(&arguments.names);
	return outcome_finish(change.changed, result);
}
