/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A limiter in plain memory, and UDP packets from numbered sources on a clock that the test moves.
 */
#pragma once

#include "limits/limiter.h"
#include "support/harness.h"

#define MILLISECOND ((int64_t)BW_SECOND / 1000)
#define MINUTE (60 * (int64_t)BW_SECOND)

/* For the one limit of @text, as limit_of() takes it. @old may be NULL, and is freed. */
struct limiter *limiter_of(const char *text, struct limiter *old);

/* Even numbers are IPv4 hosts and odd ones IPv6 /64s, all public, and different below 2^30. */
struct bw_flow numbered_source(uint32_t number);

/* Whether a packet of 100 bytes passes at the limiter's time. */
bool limiter_passes(struct limiter *limiter, uint32_t source);

/* How many of @count do. */
uint32_t limiter_passes_of(struct limiter *limiter, uint32_t source, uint32_t count);

/* A number that no call has given before, and that is over 2^20. */
uint32_t forged_source(void);
