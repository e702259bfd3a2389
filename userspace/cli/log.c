// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <time.h>
#include <unistd.h>

#include "bans/saved_bans.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "lists/syntax.h"
#include "report/log.h"
#include "report/terminal.h"

static bool since_parse(const char *text, time_t *since)
{
	AUTO_FREE char *midnight = must_printf("%sT00:00:00Z", text);
	uint64_t nanoseconds;

	if (!duration_parse(text, &nanoseconds))
		return date_parse(text, since) || date_parse(midnight, since);
	*since = time(NULL) - (time_t)(nanoseconds / BW_SECOND);
	return true;
}

/*
 * The BPF programs cannot write the journal, so the newest bans of limits are only in the kernel.
 */
static void note_bans_of_limits(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (!geteuid() && !instance_try_open(&instance, INSTANCE_WRITE, &terminal))
		saved_bans_note_limits(&instance, &terminal);
}

int command_log(int argc, char **argv)
{
	static const char doc[] =
		"Show the generations and the bans, newest first: when, by which user and command, and what changed. With an address, prefix or range, show when it entered and left each list, and each of its bans and allowances.\v"
		"Example:\n  bloomwall log --since 1d\n  bloomwall log 203.0.113.7";
	struct log_request request = { 0 };
	const char *since = NULL;
	struct operands words;
	struct entry subject;

	option_text("since", "TIME", &since,
		    "Go back only so far: a duration such as 2d, or a date in UTC");
	option_json(&request.json);
	words = options_parse(argc, argv, "[ADDRESS]", doc);
	if (since && !since_parse(since, &request.since))
		usage_fail(
			"--since takes a duration such as 2d, or a time in UTC such as 2027-01-31 or 2027-01-31T18:00:00Z");
	for (int i = 0; i < words.count; i++) {
		const char *problem = entry_parse(words.at[i], strlen(words.at[i]), &subject, NULL);

		if (problem)
			usage_fail("\"%s\": %s", words.at[i], problem);
		if (i || subject.scope.protocol)
			usage_fail("give one address, prefix or range");
		request.subject = &subject;
	}
	note_bans_of_limits();
	return log_show(&request) ? EXIT_ERROR : EXIT_OK;
}
