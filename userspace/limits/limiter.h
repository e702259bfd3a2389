/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Laying out a limiter in plain memory, and carrying an older one's state over to it. */
#pragma once

#include "limit/apply.h"
#include "limits/limit.h"

/* How a limiter starts. Its tables follow. Where a function takes one, NULL has no limits. */
struct limiter {
	struct bw_limiter_clock clock;
	struct bw_limit_rules rules;
	struct limit limit[BW_LIMITS_MAX];	  /* what each of the rules was made from */
	struct bw_count baseline[BW_LIMITS_MAX];  /* what its counter read when the limit got it */
	char owner[BW_LIMITS_MAX][BW_NAME_BYTES]; /* of its bans: "limit-NAME" */
};

static inline uint32_t limiter_count(const struct limiter *limiter)
{
	return limiter ? limiter->rules.count : 0;
}

/* The table at one of a rule's offsets. */
static inline void *limiter_table(const struct limiter *limiter, uint32_t offset)
{
	return (char *)limiter + offset;
}

/* Here and below, @limits is an array of at most BW_LIMITS_MAX struct limit. */
size_t limiter_bytes(const struct vec *limits);
bool limiter_is_for(const struct limiter *limiter, const struct vec *limits);

/* What a new limiter follows. All zero is nothing, on a clock that stands still. */
struct limiter_past {
	const struct limiter *limiter;
	int64_t tick;		       /* of the clock, if there is no @limiter */
	const struct bw_count *counts; /* what each counter reads, or NULL */
};

/*
 * Fills limiter_bytes() of zeros. A limit inherits from its namesake: all if its settings are the
 * same, and otherwise the counter, the regulars and the bans, as far as they still mean the same.
 */
void limiter_start(struct limiter *limiter, const struct vec *limits, struct limiter_past past);

/* The same in memory that the caller frees. With no @old, its clock stands still. */
struct limiter *limiter_in_memory(const struct vec *limits, const struct limiter *old);

/* The kernel's tick in nanoseconds. */
int64_t limiter_kernel_tick(void);

/* The time that a program would read. */
int64_t limiter_now(const struct limiter *limiter);

/* What limit @index has dropped, or would have if it only counts. */
struct bw_count limiter_hits(const struct limiter *limiter, uint32_t index,
			     const struct bw_count *counts);

/* Whether a limit goes by more of a packet's addresses than a lean shape reads. */
bool limiter_needs_flows(const struct limiter *limiter);

/*
 * The counter of the limit that takes a packet which @filter passes, or 0. The clock must be one
 * that stands still, and @flow has no IPv4-mapped source.
 */
uint32_t limiter_apply(struct limiter *limiter, const struct bw_filter *filter,
		       const struct bw_flow *flow, uint32_t bytes);
