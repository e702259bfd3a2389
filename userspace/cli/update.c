// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <argp.h>

#include "base/message.h"
#include "cli/commands.h"
#include "cli/configured.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "lists/guard.h"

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

static void tell(const struct config_list *feed, const char *text)
{
	report("%s: %s", feed->name, text);
}

static int adopt(const struct config_list *feed)
{
	__attribute__((cleanup(list_free))) struct list fresh = { 0 }, old = { 0 };

	if (feed_read(&fresh, feed, FEED_CANDIDATE, feed->read.force))
		return -1;
	if (!feed->read.force && feed_has(feed, FEED_ACCEPTED) &&
	    !feed_read(&old, feed, FEED_ACCEPTED, false) &&
	    guard_check(&fresh, list_count(&old), &old))
		return -1;
	report("%s: fetched %zu %s", feed->name, (size_t)list_count(&fresh),
	       entry_or_entries(list_count(&fresh)));
	return feed_accept(feed, feed->read.force);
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
	const struct config_list *feed;
	int result;

	argp_parse(&argp, argc, argv, 0, NULL, &forced);
	if (config_read(&config) || mark_forced(&config, &forced))
		return EXIT_ERROR;
	lock = store_lock(&config);
	if (lock < 0)
		return EXIT_ERROR;
	if (!config.lists.count)
		say("no list is enabled in %s", config_path());
	result = feeds_fetch(&config, &(struct fetch_request){ .tell = tell });
	vec_for_each(feed, &config.lists)
		if (config_list_is_feed(feed) && !store_has_failed(feed, STEP_FETCH) &&
		    feed_has(feed, FEED_CANDIDATE) && adopt(feed))
			result = store_note(feed, STEP_FETCH, -1);
	result |= configured_apply(&config, &(struct load_request){ .keep_by_hand = true });
	return result ? EXIT_ERROR : EXIT_OK;
}
