/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A feed's guards, for bans that another host has decided on. */
#pragma once

#include "bans/ban.h"
#include "base/memory.h"

/* Set @is_on, @bogons and @max_coverage, and the rest to zero. */
struct ban_guard {
	bool is_on;
	bool bogons;	     /* bans may touch the local blocks */
	double max_coverage; /* of an owner's bans together, or 0 for as much as a new feed's */
	struct vec spared;   /* struct entry */

	const union bw_line *table;
	bool has_counted;
	double covered[BW_FAMILIES];
};

/*
 * Adds the entries of "ADDRESS,ADDRESS". Returns NULL, or a static phrase that says what is wrong.
 */
const char *ban_guard_spare(struct ban_guard *guard, const char *entries);

/*
 * Starts a batch of one owner's bans. Those that it has in @table count too, unless that is NULL.
 */
void ban_guard_begin(struct ban_guard *guard, const union bw_line *table);

/* Why @ban is refused, as a phrase to free; or NULL, and it then counts towards the coverage. */
char *ban_guard_objection(struct ban_guard *guard, const struct ban *ban);
