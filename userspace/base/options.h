/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Parsing a command line. A repeated option is refused, where argp would keep only its last value.
 */
#pragma once

#include <argp.h>

/* A flag of a struct argp_option, beside argp's own: its parser keeps every value that is given. */
#define OPTION_ADDS_UP 0x100

/*
 * As argp_parse(), which no command calls itself. An option that takes a value may come only once,
 * unless it has OPTION_ADDS_UP. Exits after --help or a mistake.
 */
void options_parse(const struct argp *argp, int argc, char **argv, unsigned int flags, int *first,
		   void *input);
