/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The loads on which limits are raced. */
#pragma once

#include "bench/xdp/contest.h"

struct senders {
	const char *name;
	uint32_t steady; /* sources that keep sending */
	uint32_t forged; /* in hundredths of the packets, each from a new source */
};

#define SENDER_LOADS 4
extern const struct senders sender_loads[SENDER_LOADS];

/* Fills the feed, in random order. Every call with the same @senders has the same steady ones. */
void senders_fill(struct contest *contest, const struct senders *senders);
