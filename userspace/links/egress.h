/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tc egress hook, which an attached interface has while the policy needs it there. Each call
 * returns 1 if it changed something, 0 if not, or -1.
 */
#pragma once

#include "links/link.h"

/* Adds those that only @image needs, so that it takes effect in both directions at once. */
int links_prepare_egress(const struct instance *instance, const struct bw_view *image);

/* Adds and removes hooks until they match the policy in force, which then pays for no other. */
int links_sync_egress(const struct instance *instance);

int link_add_egress(const struct instance *instance, const struct link *link);
int link_remove_tc(const struct link *link, enum tc_side side);
