// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/usage.h"

#include "base/options.h"
#include "cli/outcome.h"

#define KEY_JSON 0x100

static error_t parse(int key, char *argument, struct argp_state *state)
{
	const struct usage *usage = state->input;

	if (key == KEY_JSON)
		*usage->json = true;
	else if (key == ARGP_KEY_NO_ARGS && usage->arguments && *usage->arguments != '[')
		argp_usage(state);
	else if (key == ARGP_KEY_ARG && !usage->arguments)
		argp_error(state, "it takes no argument such as \"%s\"", argument);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int usage_parse(const struct usage *usage, int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "json", KEY_JSON, NULL, 0, "Print JSON", 0 },
		{ 0 },
	};
	const struct argp argp = {
		.options = usage->json ? options : NULL,
		.parser = parse,
		.args_doc = usage->arguments,
		.doc = usage->doc,
		.children = usage->changes ? outcome_children : NULL,
	};
	int first = argc;

	options_parse(&argp, argc, argv, 0, &first, (void *)usage);
	return first;
}
