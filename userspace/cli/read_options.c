// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/read_options.h"

enum {
	OPTION_COLUMN = 0x500,
	OPTION_SET,
	OPTION_FORCE
};

static const struct argp_option options[] = {
	{ "column", OPTION_COLUMN, "NAME", 0,
	  "Read this CSV column (a name or a number; FIRST-LAST for ranges) or JSON member", 0 },
	{ "set", OPTION_SET, "NAME", 0,
	  "Read this set of an ipset, nft or MikroTik dump (NAME,NAME for several)", 0 },
	{ "force", OPTION_FORCE, NULL, 0, "Take a list although it looks damaged", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct read_options *read = state->input;

	switch (key) {
	case OPTION_COLUMN:
		read->column = argument;
		return 0;
	case OPTION_SET:
		read->set = argument;
		return 0;
	case OPTION_FORCE:
		read->force = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp read_options_argp = { .options = options, .parser = parse_option };
