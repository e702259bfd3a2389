/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Adding to an approximate filter with the layout of filter/scatter.h, and its rate. */
#pragma once

#include <stdint.h>

#include "filter/scatter.h"

/* @lines are the filter's. */
void scatter_add(const struct bw_approx *approx, union bw_line *lines, uint64_t hash,
		 enum bw_kind kind);

/* How many bits a key has in the @n-th of its lines. */
static inline uint32_t scatter_line_hashes(const struct bw_approx *approx, uint32_t n)
{
	return bw_scatter_probe(approx, 0, 0, n).bits;
}

/* The rate to expect once it holds @approx->keys keys. */
double scatter_rate(const struct bw_approx *approx);
