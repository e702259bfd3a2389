// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_search.h"

#include <stdlib.h>

#include "bans/ledger.h"
#include "bans/live_index.h"
#include "bans/live_keys.h"

bool live_table_next(const union bw_line *table, uint32_t *cursor, struct ban *ban)
{
	const struct ledger *ledger = table ? ledger_of(table) : NULL;

	if (!ledger)
		return false;
	for (*cursor = *cursor ?: ledger->first_row; *cursor < BW_ACQUIRE(ledger->end);) {
		const struct row *row = ledger_row(ledger, *cursor);

		*cursor += row->words;
		if (row->until) {
			*ban = row_ban(row);
			if (bw_in_force(ban->until))
				return true;
		}
	}
	return false;
}

/* A killed writer may have left them in pieces. */
static bool has_trees(const union bw_line *table)
{
	return table && !ledger_of(table)->dirty;
}

uint32_t live_table_count(const union bw_line *table, enum bw_live_list list)
{
	uint32_t count = 0;
	struct ban ban;

	if (has_trees(table))
		return ledger_count_in_force(table, list, bw_now());
	for (uint32_t at = 0; live_table_next(table, &at, &ban);)
		count += ban.list == list;
	return count;
}

static void find_claimants(const union bw_line *table, struct bw_live_key key, struct vec *rows)
{
	uint32_t length, line = index_find(table, &key, &length);

	if (!line)
		return;
	ledger_claimants_of(table, line, rows);
	for (line = index_record(table, line)->first_rule; line;
	     line = index_record(table, line)->next)
		ledger_claimants_of(table, line, rows);
}

static int compare_places(const void *left, const void *right)
{
	const struct row *const *a = left, *const *b = right;

	return (*a > *b) - (*a < *b);
}

/* Tuples are found by their source, and the rest by the keys that the address would look for. */
static void find_rows(const union bw_line *table, const struct entry *host, struct vec *rows)
{
	const struct bw_flow flow = entry_to_flow(host);

	ledger_match(table, &(struct ban){ .entry = *host }, SAME_SOURCE, rows);
	find_claimants(table, bw_live_flow_key(&flow, BW_LIVE_HOST + flow.family), rows);
	for (uint32_t kind = BW_LIVE_PREFIX + flow.family; kind < BW_LIVE_KINDS;
	     kind += BW_FAMILIES)
		for (unsigned int length = 1; length <= family_bits(flow.family); length++)
			find_claimants(table, live_prefix_key(&flow.src, kind, length), rows);
	if (rows->count)
		qsort(rows->items, rows->count, sizeof(struct row *), compare_places);
}

void live_table_search(const union bw_line *table, const struct bw_span *span,
		       enum bw_family family, struct vec *bans)
{
	const struct entry sought = entry_from_span(*span, family);
	const struct row *const *row, *last = NULL;
	AUTO_VEC struct vec rows = { 0 };
	struct ban ban;

	if (!has_trees(table) || !span_is_host(span)) {
		for (uint32_t at = 0; live_table_next(table, &at, &ban);) {
			const struct entry own = entry_for_family(&ban.entry, family);

			if (own.family == family && span_overlaps(&own.src, span))
				*vec_push(bans, struct ban) = ban;
		}
		return;
	}
	find_rows(table, &sought, &rows);
	vec_for_each(row, &rows) {
		ban = row_ban(*row);
		if (*row != last && entry_has_family(&ban.entry, family) && bw_in_force(ban.until))
			*vec_push(bans, struct ban) = ban;
		last = *row;
	}
}
