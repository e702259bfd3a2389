/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Parsing the arguments of a command that has no options of its own. */
#pragma once

#include <stdbool.h>

struct usage {
	const char *arguments; /* for --help; NULL if it takes none, in [] if it needs none */
	const char *doc;       /* as argp's */
	bool *json;	       /* NULL if it has no --json */
	bool changes;	       /* it takes the options of cli/outcome.h instead */
};

/* Returns the index in @argv of the first argument. Exits after --help or a mistake. */
int usage_parse(const struct usage *usage, int argc, char **argv);
