/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Numbers as people and spreadsheets write them, in ASCII or in full width. */
#pragma once

#include <stdint.h>

#include "lists/slice.h"

/* With this decimal @point, and any other mark between groups of three digits. NAN if it is none.
 */
double number_parse(struct slice text, char point);

enum size_reading {
	SIZE_NONE,
	SIZE_EXACT,
	SIZE_DOUBTFUL, /* as a count: 6.55E+04 may have been 65536, and 1.000 may be a thousand */
};

/* A prefix length or a count of addresses: 24, /24, 24.0, 2.4E+01 or 65,536. */
enum size_reading size_parse(struct slice text, uint32_t *number);
