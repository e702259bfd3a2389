/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Limits as plain token buckets in one array. It shares no code with the limiter. */
#pragma once

#include "limits/limit.h"
#include "support/model.h"

/* All zero has no limits. */
struct model_limits {
	struct vec limits; /* struct limit */
	struct vec budgets;
	struct vec regulars;
	int64_t now; /* nanoseconds */
};

/*
 * The limit that drops a packet which no list or ban does, or else the first count-only one that
 * would; or NULL. No regular may have been silent for between one and two times its limit's time.
 */
const struct limit *model_limit(struct model_limits *model, const struct policy *policy,
				const struct packet *packet, const char *interface);

/* How many bans are in force. */
size_t model_limit_bans(const struct model_limits *model);

void model_limits_free(struct model_limits *model);
#define AUTO_MODEL_LIMITS __attribute__((cleanup(model_limits_free)))
