/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The limiter: one map with the state of all of a policy's limits. It starts with a clock, and the
 * rules say where each limit's tables lie in it. The program has those rules as constants.
 */
#pragma once

#include "filter/flow.h"
#include "regulars.h"

#define BW_LIMITER_NAME "bloomwall_limit"
#define BW_LIMITS_MAX 16
#define BW_BAN_LOG_RECORDS 4096

/* A byte may cost a fraction of a nanosecond, so its cost has this many more bits. */
#define BW_BYTE_COST_BITS 16

/* The top half of an IPv4 address's key. Only a forged IPv6 source starts so. */
#define BW_KEY_IPV4 0xffffffff00000000ULL

/* Above the bits of the zones: the source is in a local block. */
#define BW_OUTSIDE_PUBLIC_SPACE (1U << 30)

/*
 * The time is @start and @tick for each of the kernel's jiffies, which are the cheapest clock. With
 * no @tick it stands still, and whoever owns the limiter moves @start.
 */
struct bw_limiter_clock {
	__s64 tick;
	__s64 start;
};

/* For TCP and for UDP, a bit for each port. */
struct bw_port_bits {
	__u8 of[2][(1 << 16) / 8];
};

/* The last bans that a limit made. The table of budgets has those that are in force. */
struct bw_ban_log {
	__u64 made;
	__u64 taken; /* of those, by the tools */
	struct bw_ban_record {
		__u64 key;
		__s64 until;
	} record[BW_BAN_LOG_RECORDS];
};

/* Durations are in nanoseconds. A field that ends in _at is an offset in the limiter, or 0. */
struct bw_limit {
	__s64 credit; /* a packet passes while its budget owes no more */
	__s64 calm;   /* what it owes when half of it is left */
	__s64 packet_cost;
	__s64 byte_cost;
	__s64 ban;	 /* 0: it bans nobody */
	__s64 after_ban; /* what a budget still owes when its ban ends */
	__s64 regulars;	 /* 0: it has none */

	/* The bits of an address that its key has. IPv4's are with those of BW_KEY_IPV4. */
	__u64 mask[BW_FAMILIES];
	__u64 mask_past_64;

	__u32 sets_at;
	__u32 last_set; /* one less than a power of two */
	__u32 ports_at;
	__u32 source_ports_at;
	__u32 ban_log_at;
	__u32 regulars_at;

	__u32 traffic;	   /* enum bw_traffic */
	__u32 sees;	   /* the same, or all if it bans */
	__u32 only_inside; /* it passes over a packet that is outside one of these */
	__u32 counter;	   /* an odd one if it only counts */
	__u16 by_destination;
	__u16 needs_flow; /* its key is not the start of the source */
};

struct bw_limit_rules {
	__u64 secret[2]; /* odd */
	__u32 traffic;	 /* all that some limit sees */
	__u32 count;
	struct bw_limit limit[BW_LIMITS_MAX];
	__u8 may_be_local[BW_FAMILIES][256]; /* by an address's first byte */
};

/* Whether a way with this time is under a ban. */
BW_INLINE bool bw_limit_bans(const struct bw_limit *limit, __s64 whole_at, __s64 now)
{
	return whole_at & BW_BUDGET_BANNED && now < whole_at - BW_BUDGET_BANNED - limit->after_ban;
}
