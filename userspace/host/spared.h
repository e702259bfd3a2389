/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The addresses that this host cannot do without, which no list may block. */
#pragma once

#include "base/error.h"
#include "host/network.h"
#include "image/allow.h"

/*
 * Adds the host's own addresses, next hops, resolvers and SSH clients, as they are now. @all_routes
 * and the result are as for network_next_hops().
 */
int spared_collect(struct allowances *set, bool all_routes, struct error *error);

/*
 * For the timer, at about the same cost for any number of routes. It may miss a next hop, but none
 * that the filter in force is dropping.
 */
int spared_find(struct allowances *set, struct error *error);

/* False while no network is up. */
bool spared_has_own_address(const struct allowances *set);

/* Adds the hosts that are spared now and that this command cannot see, as from a container. */
void spared_keep_unseen(struct allowances *set, const struct bw_view *in_force);

/*
 * For a load: all of them, the unseen ones too. With @at_boot, or while the host has no address
 * yet, it also adds the set that spared_remember() stored.
 */
int spared_for_load(struct allowances *set, const struct bw_view *in_force, bool at_boot,
		    struct error *error);

/* Stores the spared addresses of @set for the next boot, unless they are stored already. */
void spared_remember(const struct allowances *set, struct error *error);
