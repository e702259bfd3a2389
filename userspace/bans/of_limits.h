/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bans that limits make, as struct ban. Their owners lie in the limiter, which may be NULL. */
#pragma once

#include "bans/live.h"
#include "kernel/limiter.h"

/* Appends those in force. */
void bans_of_limits(const struct limiter *limiter, struct vec *bans);

/* Writes those made since the last call to @draft. */
void bans_of_limits_draft_new(struct limiter *limiter, struct journal_draft *draft);

/* As live_del(), but it adds to @ended. */
void bans_of_limits_del(struct limiter *limiter, const struct vec *bans, struct live_ended *ended,
			struct journal_draft *draft);
