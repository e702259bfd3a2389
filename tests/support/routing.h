/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Random policies with `match`, `invert` and `interfaces`, for the hooks, the library and the
 * device. */
#pragma once

#include "support/testbed.h"
#include "support/scenario.h"

/* testbed_setup(), and the interfaces wan0 and lan0. */
int routing_setup(void **state);

/* Fills @policy and puts it in force, with live bans and allowances of its own. */
void routing_load(struct policy *policy, uint64_t seed);

/* Asks about addresses and tuples in each format, and holds the answers against the model. */
void routing_compare(const struct policy *policy, struct asker asker);
