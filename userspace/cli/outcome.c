// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/outcome.h"

#include <string.h>

#include "base/options.h"
#include "report/json.h"
#include "report/terminal.h"

static bool as_json;

static void read_option(void *unused, const char *name, char *value)
{
	(void)unused, (void)value;
	as_json |= !strcmp(name, "json");
	terminal_hide_results();
}

void options_outcome(void)
{
	option_call("json", NULL, read_option, NULL, "Print JSON, with \"changed\" and \"error\"");
	option_call("quiet", NULL, read_option, NULL, "Print only warnings and errors")->letter =
		'q';
}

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
