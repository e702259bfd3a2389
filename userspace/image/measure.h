/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Building an approximate filter from made-up keys, to hold its model against what it does. */
#pragma once

#include "image/sizing.h"

struct measurement {
	uint64_t keys;
	double predicted;
	uint64_t queries; /* for keys that are not in the filter */
	uint64_t positives;
};

/* Fills the filter in @count equal steps, and measures after each. */
void approx_measure(const struct bw_approx *approx, struct measurement *steps, size_t count);
