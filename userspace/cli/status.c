// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/numbers.h"
#include "report/status.h"
#include "report/terminal.h"

enum {
	KEY_JSON = 0x100,
	KEY_CHECK,
	KEY_WATCH,
	KEY_COUNT
};

struct arguments {
	bool json;
	bool check;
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
	case KEY_CHECK:
		arguments->check = true;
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
		if (arguments->check && arguments->interval)
			argp_error(state, "give either --check or --watch");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int show(bool json)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	AUTO_SURVEY struct survey survey = { 0 };
	const int taken = snapshot_take(&snapshot, &terminal);
	const struct link_report *link;

	if (taken < 0 || survey_take(&survey, SURVEY_ALL, &terminal))
		return -1;
	if (taken == INSTANCE_ABSENT) {
		vec_for_each(link, &survey.links)
			say("%s: %s", link->name, link->problem ?: "it has just been attached");
		return instance_fail_absent(&terminal);
	}
	(json ? status_json : status_text)(&snapshot, &survey);
	return 0;
}

static enum exit_status check(bool json)
{
	AUTO_SURVEY struct survey survey = { 0 };

	if (survey_take(&survey, SURVEY_ALL, &terminal))
		return EXIT_ERROR;
	(json ? gaps_json : gaps_text)(&survey);
	return survey.gaps.count ? EXIT_CHECK_FAILED : EXIT_OK;
}

int command_status(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "json", KEY_JSON, NULL, 0, "Print JSON", 0 },
		{ "check", KEY_CHECK, NULL, 0,
		  "Exit with 1, and a line for each, if anything configured is not in force, unfiltered, failing or stale",
		  0 },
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

	options_parse(&argp, argc, argv, 0, NULL, &given);
	if (given.check)
		return check(given.json);
	result = given.interval ? status_watch(given.interval, given.count, given.json) :
				  show(given.json);
	return result ? EXIT_ERROR : EXIT_OK;
}
