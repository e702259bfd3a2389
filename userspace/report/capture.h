/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Running a packet capture through a filter, with the XDP program's own parser and lookup. */
#pragma once

#include "counters.h"
#include "limits/limiter.h"
#include "report/talkers.h"

/* Start from all zero. */
struct tally {
	struct bw_count all;
	struct bw_count not_ip;
	struct bw_count cut_off;
	struct bw_count outcome[BW_LISTED + 1];
	struct bw_count list[BW_LISTS_MAX + 1];
	struct bw_count limited;
	struct bw_count of_counter[BW_COUNTERS]; /* only those of the limits */
	struct talkers dropped;
};

/* @path is a pcap or pcapng file, or "-". @limiter may be NULL, and gets the capture's clock. */
int capture_replay(const char *path, const struct bw_filter *filter, struct limiter *limiter,
		   struct tally *tally);
