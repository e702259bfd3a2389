/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Counting packets by source. Under a flood of forged sources a hash table would miss the caches
 * with every packet, so this keeps a log, which it sorts and folds whenever it has grown enough.
 */
#pragma once

#include "base/memory.h"
#include "counters.h"

struct talker {
	struct bw_addr addr;
	uint32_t family;
	struct bw_count count;
};

/* All zero is empty. */
struct talkers {
	struct vec log[BW_FAMILIES];
	size_t folded[BW_FAMILIES]; /* the length of each log after its last folding */
};

void talkers_add(struct talkers *talkers, const struct bw_flow *flow, uint32_t packets,
		 uint32_t bytes);

/*
 * Fills @busiest with up to @top struct talker, by packets and then by address, and empties
 * @talkers. Returns how many sources there were.
 */
size_t talkers_rank(struct talkers *talkers, size_t top, struct vec *busiest);
