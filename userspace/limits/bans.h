/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bans that limits have made. The programs write them, in the limiter and not the live table.
 */
#pragma once

#include "limits/limiter.h"

struct limit_ban {
	struct entry entry;
	const char *owner; /* "limit-NAME"; it lasts as long as the limiter */
	uint64_t since;	   /* as bw_now(), and so is @until */
	uint64_t until;
};

/* These append struct limit_ban. What a count-only limit would have banned is no ban. */

/* Those in force. */
void limit_bans_read(const struct limiter *limiter, struct vec *bans);

/* Those that drop a packet from @flow's source, where @filter would pass it. */
void limit_bans_of(const struct limiter *limiter, const struct bw_filter *filter,
		   const struct bw_flow *flow, struct vec *bans);

/*
 * Those made since the last call, even if they have ended, but at most the last BW_BAN_LOG_RECORDS
 * of each limit. It needs the instance's lock for writing.
 */
void limit_bans_take_new(struct limiter *limiter, struct vec *bans);

/* Ends a ban that one of the above gave, and leaves its source a whole budget. */
void limit_ban_end(struct limiter *limiter, const struct limit_ban *ban);
