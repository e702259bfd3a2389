// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/status.h"

#include "base/message.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/numbers.h"

enum {
	KEY_JSON = 0x100,
	KEY_WATCH,
	KEY_COUNT
};

struct arguments {
	bool json;
	uint64_t interval; /* 0 without --watch */
	uint64_t count;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case KEY_JSON:
		arguments->json = true;
		return 0;
	case KEY_WATCH:
		if (!duration_parse(argument ?: "1s", &arguments->interval))
			argp_error(state, "--watch takes a duration such as 2s or 500ms");
		return 0;
	case KEY_COUNT:
		arguments->count = count_argument(state, argument, UINT32_MAX);
		return 0;
	case ARGP_KEY_ARG:
		argp_error(state, "it takes no argument such as \"%s\"%s", argument,
			   arguments->interval ? "; write an interval as --watch=2s" : "");
		return 0;
	case ARGP_KEY_END:
		if (arguments->count && !arguments->interval)
			argp_error(state, "--count needs --watch");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* A mistake in the configuration is reported, and does not hide what is in force. */
static int show(bool json)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	const int result = snapshot_take(&snapshot);
	const struct link *link;

	if (result == INSTANCE_ABSENT) {
		vec_for_each(link, &snapshot.links)
			say("%s: %s", link->name, link_problem(link));
		instance_say_absent();
	}
	if (result)
		return -1;
	config_try_read(&config);
	(json ? status_json : status_text)(&snapshot, &config);
	return 0;
}

int command_status(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "json", KEY_JSON, NULL, 0, "Print JSON", 0 },
		{ "watch", KEY_WATCH, "TIME", OPTION_ARG_OPTIONAL,
		  "Show rates and the busiest lists every second, or every TIME", 0 },
		{ "count", KEY_COUNT, "N", 0, "Stop watching after N reports", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.doc = "Show the interfaces, lists, feeds, memory, fill and counters.\v"
		       "Example:\n  bloomwall status --json | jq .dropped.packets",
	};
	struct arguments given = { 0 };
	int result;

	argp_parse(&argp, argc, argv, 0, NULL, &given);
	result = given.interval ? status_watch(given.interval, given.count, given.json) :
				  show(given.json);
	return result ? EXIT_ERROR : EXIT_OK;
}
