// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <time.h>
#include <unistd.h>

#include "bans/saved_bans.h"
#include "base/options.h"
#include "base/units.h"
#include "cli/commands.h"
#include "lists/syntax.h"
#include "report/log.h"
#include "report/terminal.h"

enum {
	KEY_JSON = 0x100,
	KEY_SINCE
};

struct arguments {
	struct log_request request;
	struct entry subject;
};

static bool since_parse(const char *text, time_t *since)
{
	AUTO_FREE char *midnight = must_printf("%sT00:00:00Z", text);
	uint64_t nanoseconds;

	if (!duration_parse(text, &nanoseconds))
		return date_parse(text, since) || date_parse(midnight, since);
	*since = time(NULL) - (time_t)(nanoseconds / BW_SECOND);
	return true;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	const char *problem;

	switch (key) {
	case KEY_JSON:
		arguments->request.json = true;
		return 0;
	case KEY_SINCE:
		if (!since_parse(argument, &arguments->request.since))
			argp_error(
				state,
				"--since takes a duration such as 2d, or a time in UTC such as 2027-01-31 or 2027-01-31T18:00:00Z");
		return 0;
	case ARGP_KEY_ARG:
		problem = entry_parse(argument, strlen(argument), &arguments->subject, NULL);
		if (problem)
			argp_error(state, "\"%s\": %s", argument, problem);
		if (state->arg_num || arguments->subject.scope.protocol)
			argp_error(state, "give one address, prefix or range");
		arguments->request.subject = &arguments->subject;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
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
	static const struct argp_option options[] = {
		{ "since", KEY_SINCE, "TIME", 0,
		  "Go back only so far: a duration such as 2d, or a date in UTC", 0 },
		{ "json", KEY_JSON, NULL, 0, "Print JSON", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "[ADDRESS]",
		.doc = "Show the generations and the bans, newest first: when, by which user and command, and what changed. With an address, prefix or range, show when it entered and left each list, and each of its bans and allowances.\v"
		       "Example:\n  bloomwall log --since 1d\n  bloomwall log 203.0.113.7",
	};
	struct arguments arguments = { 0 };

	options_parse(&argp, argc, argv, 0, NULL, &arguments);
	note_bans_of_limits();
	return log_show(&arguments.request) ? EXIT_ERROR : EXIT_OK;
}
