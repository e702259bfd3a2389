/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The live table's ledger: a row for each owner's ban or allowance of an entry.
 *
 * It follows the part that lookups read. Rows are only appended, and are the truth: the trees over
 * them and that other part can be made again from them, which is how the table grows, shrinks and
 * recovers from a killed writer. Offsets are in words from its start.
 */
#pragma once

#include "bans/ban.h"
#include "bans/treap.h"

#define LIVE_LISTS (BW_LIVE_BAN + 1)

struct ledger {
	uint32_t first_record; /* lines */
	uint32_t next_record;
	uint32_t keys[BW_LIVE_KINDS]; /* linked records of each kind */
	uint32_t claims[LIVE_LISTS];  /* of the rows that have not ended */
	uint32_t rows[LIVE_LISTS];
	uint32_t by_expiry[LIVE_LISTS]; /* trees of the rows that are not permanent */
	uint32_t buckets;		/* trees of rows, by a hash of their source */
	uint32_t bucket_count;
	uint32_t first_row;
	uint32_t end;	      /* a row exists once this has moved past it */
	uint32_t unscheduled; /* the rows from here on are not yet in @by_expiry */
	uint32_t capacity;
	uint32_t dirty;

	/* For each record. */
	struct claimants {
		uint32_t tree[LIVE_LISTS - 1]; /* of claims, by expiry */
		uint32_t source;	       /* for a port rule, the record that it hangs from */
	} claimants[];
};

/* A row needs a record. The record lasts as long as the last claim on it. */
struct claim {
	struct treap_node node;
	uint32_t record;
	uint32_t row;
};

/* Followed by the words of the entry and the host that are not zero, the owner and the note. */
struct row {
	uint64_t until; /* 0 once it has ended */
	uint32_t since;
	uint32_t entry_words : 31; /* a bit for each */
	uint32_t forced : 1;
	uint16_t words;
	uint8_t list;
	uint8_t claim_count;
	struct treap_node by_source;
	struct treap_node by_expiry;
	struct claim claims[];
};

static inline struct ledger *ledger_of(const union bw_line *table)
{
	return (struct ledger *)(table + ((const struct bw_live_header *)table)->public_lines);
}

static inline struct row *ledger_row(const struct ledger *ledger, uint32_t offset)
{
	return (struct row *)((const uint32_t *)ledger + offset);
}

static inline struct claimants *ledger_claimants(struct ledger *ledger, uint32_t line)
{
	return &ledger->claimants[line - ledger->first_record];
}

size_t row_bytes(const struct ban *ban, unsigned int claims);

/* Its strings lie in the row. */
struct ban row_ban(const struct row *row);

/* Adds a row with a claim on each of @records, and ends @old, which is ledger_find()'s. */
struct row *ledger_append(union bw_line *table, const struct ban *ban, struct row *old,
			  const uint32_t *records, unsigned int count);

/* Gives a row that has not ended another expiry. 0 ends it. */
void ledger_set_until(union bw_line *table, struct row *row, uint64_t until);

/* How much of a row must equal a ban. Each takes in those before it. */
enum row_match {
	SAME_SOURCE,
	SAME_ENTRY,
	SAME_OWNER,
	SAME_HOST,
	SAME_LIST,
};

/* Where the search for rows with this source begins. */
const uint32_t *ledger_bucket(const union bw_line *table, const struct bw_span *source);

/* Rows that have expired are found until they are ended. @rows is an array of struct row *. */
struct row *ledger_find(const union bw_line *table, const struct ban *ban);
void ledger_match(const union bw_line *table, const struct ban *ban, enum row_match match,
		  struct vec *rows);
void ledger_claimants_of(const union bw_line *table, uint32_t line, struct vec *rows);

/* The expiry of the last claim of @list on a record, or 0. */
uint64_t ledger_last_claim(const union bw_line *table, uint32_t line, enum bw_live_list list);

/* Brings @by_expiry up to date, as the two below need it. */
void ledger_schedule(union bw_line *table);

/* The row of @list that expires first, or NULL. */
struct row *ledger_next_to_expire(const union bw_line *table, enum bw_live_list list);

uint32_t ledger_count_in_force(const union bw_line *table, enum bw_live_list list, uint64_t now);
