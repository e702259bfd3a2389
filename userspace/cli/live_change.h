/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What `add`, `allow` and `del` do with each batch of entries. */
#pragma once

#include "bans/ban_reach.h"
#include "bans/live.h"
#include "cli/ban_guard.h"

/* Set the first three, and the rest to zero. */
struct live_change {
	struct ban_reach reach;
	struct ban_guard guard;
	bool force;

	struct live_tally tally;
	size_t removed_bans;
	size_t removed_allowances;
	size_t warnings; /* on this batch */
	bool checked_links;
};

/* @entries is an array of struct ban. Each takes the lock, and applies all that it can. */
int live_change_add(struct live_change *change, const struct vec *entries);
int live_change_del(struct live_change *change, const struct vec *entries);

int live_change_del_owner(struct live_change *change, const char *owner);

/* Makes @entries, which are of @owner, all that it has. */
int live_change_set_owner(struct live_change *change, const char *owner, const struct vec *entries);
