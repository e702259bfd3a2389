/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The live table's ledger: who holds which entry until when, and why.
 *
 * The ledger follows the part that lookups read, and is only appended to. It is the truth: the rest
 * can be made again from it, which is how the table grows, shrinks and recovers from a killed
 * writer.
 */
#pragma once

#include "bans/ban.h"

/* Bans and allowances together, counting an entry once for each owner. */
#define LIVE_HOLDS_MAX 4000000

/* The room that some bans need. */
struct live_demand {
	uint64_t records;
	uint64_t ledger_bytes;
};

void live_demand_add(struct live_demand *demand, const struct ban *ban);

/* The bytes that a table needs for @demand, with room to grow. */
size_t live_table_bytes(const struct live_demand *demand);

/* Lays out an empty table in @bytes of zeros, at least live_table_bytes(). */
void live_table_init(union bw_line *table, size_t bytes, const struct live_demand *demand);

bool live_table_has_room(const union bw_line *table, const struct live_demand *demand);

/* Whether it has come to hold so little that a smaller one, or none, would do. */
bool live_table_is_sparse(const union bw_line *table);

/* An upper bound: what has expired counts until it is swept. */
uint32_t live_table_holds(const union bw_line *table);

/* A writer sets this while it works. Finding it set means that one was killed. */
bool live_table_is_dirty(const union bw_line *table);
void live_table_set_dirty(union bw_line *table, bool dirty);

enum live_added {
	LIVE_ADDED,
	LIVE_KEPT, /* the owner held the entry already, and now does until the later of the two */
	LIVE_FULL, /* it holds LIVE_HOLDS_MAX */
	LIVE_CROWDED, /* its chain is as long as lookups follow: it needs another seed */
};

/* The caller has made sure of the room. */
enum live_added live_table_add(union bw_line *table, const struct ban *ban);

/*
 * Ends the holds on exactly the entry of each of @bans: those of its owner, or everyone's if that
 * is empty. Sets each of @ended to how many that was.
 */
void live_table_del(union bw_line *table, const struct ban *bans, size_t count, uint32_t *ended);

/* Takes what has expired out of the next @most chains. Returns whether any was not a key. */
bool live_table_sweep(union bw_line *table, uint32_t most);

enum live_walk {
	LIVE_ALL,
	LIVE_RANGES, /* only the entries that are no host or full tuple */
};

/*
 * Sets @ban to the next one in force, with its strings in the table. Start @cursor at 0. An
 * empty slot's NULL is an empty table.
 */
bool live_table_next(const union bw_line *table, enum live_walk walk, uint32_t *cursor,
		     struct ban *ban);
