/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the LRU peer is told, in nanoseconds. */
#pragma once

#include <linux/types.h>

struct lru_setup {
	__u64 tick;   /* of the jiffies */
	__u64 cost;   /* of a packet */
	__u64 credit; /* the most that a source may owe */
};
