/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the XDP program reports to the tools: its counters, and samples of packets. */
#pragma once

#include "filter/lookup.h"

/*
 * Keys of the per-CPU counters map. Each packet adds to exactly one. The keys below BW_LISTED are
 * the other values of enum bw_outcome. No counter is ever reset.
 */
enum bw_counter {
	BW_COUNTER_NOT_IP = BW_LISTED + 1,
	BW_COUNTER_CUT_OFF,
	/* From here on, what drops takes the even keys and what only counts the odd ones. */
	BW_COUNTER_LISTS = 16,
	BW_COUNTER_LIMITS = BW_COUNTER_LISTS + 2048,
	BW_COUNTERS = BW_COUNTER_LIMITS + 64,
};

BW_INLINE bool bw_counter_drops(__u32 counter)
{
	if (counter >= BW_COUNTER_LISTS)
		return counter % 2 == 0;
	return counter == BW_BANNED || counter == BW_APPROXIMATE;
}

/* Whether a packet goes to the counter @limit, which may be 0. A count-only list comes first. */
BW_INLINE bool bw_limit_prevails(__u32 limit, struct bw_verdict verdict)
{
	return limit && (bw_counter_drops(limit) || verdict.outcome != BW_COUNTED);
}

/* Which packets a watcher wants. One that a count-only list holds has the last two. */
enum bw_fate {
	BW_FATE_DROPPED = 1 << 0,
	BW_FATE_PASSED = 1 << 1,
	BW_FATE_COUNTED = 1 << 2,
};

struct bw_sample {
	__u64 time; /* bw_now() */
	__u32 ifindex;
	__u32 counter;
	__u32 bytes;
	__u32 weight;  /* the packets that it stands for */
	__u32 leaving; /* 1 at an egress hook */
	__u32 reserved;
	struct bw_flow flow;
};

#define BW_SAMPLES_BYTES (512 << 10)

/* The clock of the watchers' leases, which ticks about once a second. */
BW_INLINE __u32 bw_lease_tick(__u64 now)
{
	return now >> 30;
}

/* In libxdp's dispatcher, Bloomwall runs before the filters, which have 10. */
#define BW_DISPATCHER_PRIORITY 5

#define BW_PIN_COUNTERS BW_PIN_PREFIX "count"
#define BW_PIN_SAMPLES BW_PIN_PREFIX "taps"
