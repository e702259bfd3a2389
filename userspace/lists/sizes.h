/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A prefix length or a count of addresses, as people and spreadsheets write it. */
#pragma once

#include <stdint.h>

#include "lists/slice.h"

enum size_reading {
	SIZE_NONE,
	SIZE_EXACT,
	SIZE_DOUBTFUL, /* as a count: 6.55E+04 may have been 65536, and 1.000 may be a thousand */
};

/* 24, /24, 24.0, 2.4E+01 or 65,536, in ASCII or in full width. */
enum size_reading size_parse(struct slice text, uint32_t *number);

/* Whether @text starts as those do. */
bool size_starts(struct slice text);
