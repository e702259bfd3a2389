// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/units.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "report/status.h"
#include "report/terminal.h"

static void read_interval(void *nanoseconds, const char *name, char *value)
{
	if (!duration_parse(value ?: "1s", nanoseconds))
		usage_fail("--%s takes a duration such as 2s or 500ms", name);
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
	static const char doc[] = "Show the interfaces, lists, feeds, memory, fill and counters.\v"
				  "Example:\n  bloomwall status --json | jq .dropped.packets";
	bool json = false, checks = false;
	uint64_t interval = 0, count = 0;
	struct operands stray;
	int result;

	option_json(&json);
	option_flag(
		"check", &checks,
		"Exit with 1, and a line for each, if anything configured is not in force, unfiltered, failing or stale");
	option_call("watch", "TIME", read_interval, &interval,
		    "Show rates and the busiest lists every second, or every TIME")
		->value_is_optional = true;
	option_count("count", "N", &count, UINT32_MAX, "Stop watching after N reports");
	stray = options_parse(argc, argv, "", doc);
	if (stray.count)
		usage_fail("it takes no argument such as \"%s\"%s", stray.at[0],
			   interval ? "; write an interval as --watch=2s" : "");
	if (count && !interval)
		usage_fail("--count needs --watch");
	if (checks && interval)
		usage_fail("give either --check or --watch");
	if (checks)
		return check(json);
	result = interval ? status_watch(interval, count, json) : show(json);
	return result ? EXIT_ERROR : EXIT_OK;
}
