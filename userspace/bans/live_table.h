/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Changing a live table in memory. No change takes time that grows with the table. */
#pragma once

#include "bans/ban.h"
#include "base/memory.h"

/* Of bans, and as many of allowances, counting an entry once for each owner. */
#define LIVE_ENTRIES_MAX 4000000
/* The same, counting a range once for each prefix that it takes, and a tuple twice. */
#define LIVE_CLAIMS_MAX (2 * LIVE_ENTRIES_MAX)

/* What some bans need of a table. */
struct live_demand {
	uint64_t records;
	uint64_t row_bytes;
	uint32_t kinds;
};

void live_demand_add(struct live_demand *demand, const struct ban *ban);

/* Lays out an empty table for @demand, with room to grow, in that many bytes of zeros. */
size_t live_table_bytes(const struct live_demand *demand);
void live_table_init(union bw_line *table, const struct live_demand *demand);

bool live_table_has_room(const union bw_line *table, const struct live_demand *demand);

/* Whether a much smaller table would do, and whether this one will soon need a successor. */
bool live_table_is_sparse(const union bw_line *table);
bool live_table_is_worn(const union bw_line *table);

/* The kinds of the keys that it has, as bits. What has expired counts until it is swept. */
uint32_t live_table_kinds(const union bw_line *table);

/* A writer sets this while it works. Finding it set means that one was killed. */
bool live_table_is_dirty(const union bw_line *table);
void live_table_set_dirty(union bw_line *table, bool dirty);

enum live_outcome {
	LIVE_ADDED,
	LIVE_UPDATED, /* the owner had it already, with another time or note */
	LIVE_UNCHANGED,
	LIVE_LIFTED, /* it was replaced by one that has expired */
	LIVE_OVER,   /* it has expired, and replaced nothing */
	LIVE_FULL,
	LIVE_TOO_MANY_RULES,
	LIVE_OUTCOMES,
	LIVE_NEEDS_REBUILD = LIVE_OUTCOMES, /* for more room, or for another seed */
};

/* Lookups find the ban only if the header has its kinds. A refusal changes no verdict. */
enum live_outcome live_table_add(union bw_line *table, const struct ban *ban);

/*
 * Ends those of @list on exactly @ban's entry: its owner's, or everyone's if that is empty. With an
 * owner, its host must match too if it has one. Returns
 * how many were in force.
 */
uint32_t live_table_del(union bw_line *table, const struct ban *ban, enum bw_live_list list);

/* Appends a struct ban for each that live_table_del() would count. */
void live_table_named(const union bw_line *table, const struct ban *ban, enum bw_live_list list,
		      struct vec *bans);

/* Starts to fetch what changing @count bans will read, so that their cache misses overlap. */
#define LIVE_PREFETCH_MAX 32
void live_table_prefetch(const union bw_line *table, const struct ban *bans, size_t count);

/* Frees up to @most that have expired, and returns how many. */
uint32_t live_table_sweep(union bw_line *table, uint32_t most);
