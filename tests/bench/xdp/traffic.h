/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Made-up lists, and the sources that are fed against any list. */
#pragma once

#include "bench/xdp/contest.h"

/* Appends a list of @count random hosts or tuples, outside the local blocks. */
struct list *traffic_list(struct vec *lists, const char *name, enum feed_kind kind, uint32_t count);

/* Appends lists from files, as with --bogons, since the peers spare nothing. */
void traffic_read(struct vec *lists, int count, char **paths);

struct bw_flow traffic_random(enum feed_kind kind);

enum traffic {
	TRAFFIC_CLEAN,
	TRAFFIC_MIXED,
	TRAFFIC_FLOOD,
	/*
	 * Not listed, but the Bloom filter says "maybe"; without one, as deep in the tree
	 * as any.
	 */
	TRAFFIC_WORST,
};

const char *traffic_name(enum traffic traffic);

/*
 * Fills the feed. The instance that was added last has @lists loaded, and decides
 * what is listed.
 */
void traffic_fill(struct contest *contest, const struct vec *lists, enum traffic traffic);
