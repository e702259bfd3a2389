// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/outcome.h"

#include "base/json.h"
#include "report/terminal.h"

#define KEY_JSON 0x900

static bool as_json;

static error_t parse(int key, char *argument, struct argp_state *state)
{
	(void)argument;
	(void)state;
	if (key != KEY_JSON && key != 'q')
		return ARGP_ERR_UNKNOWN;
	as_json |= key == KEY_JSON;
	terminal_hide_results();
	return 0;
}

const struct argp outcome_argp = {
	.options =
		(const struct argp_option[]){
			{ "json", KEY_JSON, NULL, 0, "Print JSON, with \"changed\" and \"error\"",
			  0 },
			{ "quiet", 'q', NULL, 0, "Print only warnings and errors", 0 },
			{ 0 },
		},
	.parser = parse,
};

const struct argp_child outcome_children[] = { { .argp = &outcome_argp }, { 0 } };

bool outcome_begin(bool changed, int result)
{
	if (as_json) {
		json_object(NULL);
		json_bool("changed", changed);
		json_string("error", result ? terminal.cause : NULL);
	}
	return as_json;
}

int outcome_end(int result)
{
	if (as_json)
		json_object_end();
	return result ? EXIT_ERROR : EXIT_OK;
}

int outcome_finish(bool changed, int result)
{
	outcome_begin(changed, result);
	return outcome_end(result);
}
