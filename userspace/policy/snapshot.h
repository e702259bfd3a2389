/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that `status` and `metrics` show of an instance, read at one moment. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "kernel/counts.h"
#include "kernel/slot.h"

/* Every packet is in exactly one of @passed and @dropped. The others are parts of those. */
struct totals {
	struct bw_count passed;
	struct bw_count not_ip;
	struct bw_count cut_off;
	struct bw_count allowed; /* listed or banned, but let through */
	struct bw_count counted; /* held by a count-only list or limit */
	struct bw_count cleared; /* the Bloom filter's "maybe", which the exact table cleared */
	struct bw_count dropped;
	struct bw_count listed;
	struct bw_count banned;
	struct bw_count approximate;
	struct bw_count limited;
};

/* All zero is closed. */
struct snapshot {
	struct slots slots;
	struct counts *counts;
	struct totals totals;
	uint64_t memory;     /* bytes of all maps */
	uint64_t trial_left; /* nanoseconds, or 0 */
	uint32_t bans;
	uint32_t live_allowances;
	uint32_t allowlist_entries;
	uint32_t spared;
	bool device; /* /dev/bloomwall serves this instance */
};

/* Holds no lock when it returns. Returns as instance_try_open(). */
int snapshot_take(struct snapshot *snapshot, struct error *error);

void snapshot_free(struct snapshot *snapshot);
#define AUTO_SNAPSHOT __attribute__((cleanup(snapshot_free)))

static inline const struct bw_view *snapshot_image(const struct snapshot *snapshot)
{
	return &snapshot->slots.filter.slot[BW_SLOT_LISTS];
}

/* The share of unlisted IP packets for which the Bloom filter said "maybe"; NaN before any. */
double snapshot_seen_rate(const struct snapshot *snapshot);
