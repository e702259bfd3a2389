// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_table.h"

#include <sys/param.h>

#include "bans/ledger.h"
#include "bans/live_index.h"
#include "bans/live_keys.h"

#define WORD sizeof(uint32_t)
#define RECORDS_FEWEST 1024
#define ROW_BYTES_FEWEST (RECORDS_FEWEST * 112UL)

static void demand_add(struct live_demand *demand, const struct ban *ban,
		       const struct live_keys *keys)
{
	for (unsigned int i = 0; i < keys->count; i++) {
		demand->records += keys->key[i].kind >= BW_LIVE_RULES ? 2 : 1;
		demand->kinds |= 1U << keys->key[i].kind;
	}
	demand->row_bytes += row_bytes(ban, keys->count);
}

void live_demand_add(struct live_demand *demand, const struct ban *ban)
{
	struct live_keys keys;

	live_keys_of(ban, &keys);
	demand_add(demand, ban, &keys);
}

static void lay_out(const struct live_demand *demand, struct bw_live_header *header,
		    struct ledger *ledger)
{
	const uint32_t first = index_lay_out(header, MAX(demand->records * 3 / 2, RECORDS_FEWEST));
	const uint32_t records = header->public_lines - first;

	header->kinds = demand->kinds;
	*ledger = (struct ledger){
		.first_record = first,
		.next_record = first,
		.buckets = (sizeof(*ledger) + records * sizeof(struct claimants)) / WORD,
		.bucket_count = records,
	};
	ledger->first_row = roundup(ledger->buckets + records, sizeof(uint64_t) / WORD);
	ledger->end = ledger->unscheduled = ledger->first_row;
	ledger->capacity = ledger->end + MAX(demand->row_bytes * 3 / 2, ROW_BYTES_FEWEST) / WORD;
}

size_t live_table_bytes(const struct live_demand *demand)
{
	struct bw_live_header header;
	struct ledger ledger;

	lay_out(demand, &header, &ledger);
	return roundup((size_t)header.public_lines * BW_LINE_BYTES + ledger.capacity * WORD,
		       BW_PAGE_BYTES);
}

void live_table_init(union bw_line *table, const struct live_demand *demand)
{
	struct ledger ledger;

	lay_out(demand, index_header(table), &ledger);
	*ledger_of(table) = ledger;
}

bool live_table_has_room(const union bw_line *table, const struct live_demand *demand)
{
	const struct ledger *ledger = ledger_of(table);

	return demand->records <= index_header(table)->public_lines - ledger->next_record &&
	       demand->row_bytes / WORD <= ledger->capacity - ledger->end;
}

bool live_table_is_sparse(const union bw_line *table)
{
	const struct ledger *ledger = ledger_of(table);

	return ledger->bucket_count > 4 * RECORDS_FEWEST &&
	       ledger->claims[BW_LIVE_ALLOW] + ledger->claims[BW_LIVE_BAN] <
		       ledger->bucket_count / 64;
}

bool live_table_is_worn(const union bw_line *table)
{
	const struct ledger *ledger = ledger_of(table);
	const struct live_demand eighth = {
		.records = ledger->bucket_count / 8,
		.row_bytes = (ledger->capacity - ledger->first_row) / 8 * WORD,
	};

	return !live_table_has_room(table, &eighth);
}

uint32_t live_table_kinds(const union bw_line *table)
{
	uint32_t kinds = 0;

	for (uint32_t kind = 0; kind < BW_LIVE_KINDS; kind++)
		kinds |= ledger_of(table)->keys[kind] ? 1U << kind : 0;
	return kinds;
}

bool live_table_is_dirty(const union bw_line *table)
{
	return ledger_of(table)->dirty;
}

void live_table_set_dirty(union bw_line *table, bool dirty)
{
	if (!dirty)
		ledger_schedule(table);
	__atomic_store_n(&ledger_of(table)->dirty, dirty, __ATOMIC_SEQ_CST);
}

/* Tells the lookups what the claims on a record come to, and unlinks it if there are none. */
static void refresh_record(union bw_line *table, uint32_t line)
{
	struct bw_live_record *record = index_record(table, line);
	struct ledger *ledger = ledger_of(table);
	const uint32_t source = ledger_claimants(ledger, line)->source;

	BW_RELEASE(record->allow_until, ledger_last_claim(table, line, BW_LIVE_ALLOW));
	BW_RELEASE(record->ban_until, ledger_last_claim(table, line, BW_LIVE_BAN));
	if (record->allow_until || record->ban_until)
		return;
	if (source) {
		index_unlink_rule(table, line, source);
		line = source;
		record = index_record(table, line);
	}
	if (!record->first_rule) {
		index_unlink(table, line);
		ledger->keys[record->key.kind]--;
	}
}

static void refresh_row(union bw_line *table, const struct row *row)
{
	for (unsigned int i = 0; i < row->claim_count; i++)
		refresh_record(table, row->claims[i].record);
}

static void set_until(union bw_line *table, struct row *row, uint64_t until)
{
	ledger_set_until(table, row, until);
	refresh_row(table, row);
}

/* Sets @line to the record of @key, or of @entry's rule on it, and links one if there is none. */
static enum live_outcome get_record(union bw_line *table, const struct bw_live_key *key,
				    const struct entry *entry, uint32_t *line)
{
	struct ledger *ledger = ledger_of(table);
	struct bw_scope scope;
	uint32_t length, source;

	*line = index_find(table, key, &length);
	if (!*line) {
		if (length == BW_LIVE_CHAIN)
			return LIVE_NEEDS_REBUILD;
		*line = ledger->next_record++;
		ledger->keys[key->kind]++;
		index_link(table, *line, key);
	}
	if (key->kind < BW_LIVE_RULES)
		return LIVE_ADDED;
	scope = entry_for_family(entry, bw_live_family(key->kind)).scope;
	source = *line;
	*line = index_find_rule(table, source, &scope, &length);
	if (!*line) {
		if (length == BW_LIVE_RULES_MAX)
			return LIVE_TOO_MANY_RULES;
		*line = ledger->next_record++;
		ledger_claimants(ledger, *line)->source = source;
		index_link_rule(table, *line, source, &scope);
	}
	return LIVE_ADDED;
}

static enum live_outcome add_row(union bw_line *table, const struct ban *ban, struct row *old)
{
	const struct ledger *ledger = ledger_of(table);
	struct live_demand demand = { 0 };
	uint32_t records[LIVE_KEYS_MAX];
	struct live_keys keys;

	live_keys_of(ban, &keys);
	demand_add(&demand, ban, &keys);
	if (!old && (ledger->rows[ban->list] >= LIVE_ENTRIES_MAX ||
		     ledger->claims[ban->list] + keys.count > LIVE_CLAIMS_MAX))
		return LIVE_FULL;
	if (!live_table_has_room(table, &demand))
		return LIVE_NEEDS_REBUILD;
	for (unsigned int i = 0; i < keys.count; i++) {
		const enum live_outcome got =
			get_record(table, &keys.key[i], &ban->entry, &records[i]);

		if (got == LIVE_ADDED)
			continue;
		while (i--)
			refresh_record(table, records[i]);
		return got;
	}
	refresh_row(table, ledger_append(table, ban, old, records, keys.count));
	return LIVE_ADDED;
}

static enum live_outcome update_row(union bw_line *table, struct row *row, struct ban ban,
				    uint64_t now)
{
	enum live_outcome outcome;

	if (ban.until <= now) {
		if (!ban.replaces)
			return LIVE_OVER;
		set_until(table, row, 0);
		return LIVE_LIFTED;
	}
	ban.until = ban.replaces ? ban.until : MAX(ban.until, row->until);
	ban.since = row->since;
	ban.forced |= row->forced;
	ban.note = *ban.note ? ban.note : row_ban(row).note;
	if (ban.forced != row->forced || strcmp(ban.note, row_ban(row).note) != 0) {
		outcome = add_row(table, &ban, row);
		return outcome == LIVE_ADDED ? LIVE_UPDATED : outcome;
	}
	if (ban.until == row->until)
		return LIVE_UNCHANGED;
	set_until(table, row, ban.until);
	return LIVE_UPDATED;
}

enum live_outcome live_table_add(union bw_line *table, const struct ban *ban)
{
	const uint64_t now = bw_now();
	enum live_outcome outcome;

	/*
	 * If expired rows take the room, sweep and try again. Freeing any one helps a full table,
	 * but only a whole sweep is sure to free the rules of this source.
	 */
	do {
		struct row *row = ledger_find(table, ban);

		if (row && row->until > now)
			return update_row(table, row, *ban, now);
		outcome = ban->until > now ? add_row(table, ban, row) : LIVE_OVER;
	} while ((outcome == LIVE_FULL && live_table_sweep(table, 1)) ||
		 (outcome == LIVE_TOO_MANY_RULES && live_table_sweep(table, UINT32_MAX)));
	return outcome;
}

static struct vec rows_named(const union bw_line *table, const struct ban *ban,
			     enum bw_live_list list)
{
	const enum row_match by_owner = ban_has_host(ban) ? SAME_HOST : SAME_OWNER;
	struct vec rows = { 0 };
	struct row **row, **kept;

	if (ledger_of(table)->rows[list])
		ledger_match(table, ban, *ban->owner ? by_owner : SAME_ENTRY, &rows);
	kept = rows.items;
	vec_for_each(row, &rows)
		if ((*row)->list == list)
			*kept++ = *row;
	rows.count = kept - (struct row **)rows.items;
	return rows;
}

uint32_t live_table_del(union bw_line *table, const struct ban *ban, enum bw_live_list list)
{
	AUTO_VEC struct vec rows = rows_named(table, ban, list);
	struct row *const *row;
	uint32_t ended = 0;

	vec_for_each(row, &rows) {
		ended += bw_in_force((*row)->until);
		set_until(table, *row, 0);
	}
	return ended;
}

void live_table_named(const union bw_line *table, const struct ban *ban, enum bw_live_list list,
		      struct vec *bans)
{
	AUTO_VEC struct vec rows = rows_named(table, ban, list);
	struct row *const *row;

	vec_for_each(row, &rows)
		if (bw_in_force((*row)->until))
			*vec_push(bans, struct ban) = row_ban(*row);
}

void live_table_prefetch(const union bw_line *table, const struct ban *bans, size_t count)
{
	const uint32_t *buckets[LIVE_PREFETCH_MAX], *heads[LIVE_PREFETCH_MAX];
	struct live_keys keys;

	count = MIN(count, LIVE_PREFETCH_MAX);
	for (size_t i = 0; i < count; i++) {
		live_keys_of(&bans[i], &keys);
		buckets[i] = ledger_bucket(table, &bans[i].entry.src);
		heads[i] = index_head(table, keys.key);
		__builtin_prefetch(buckets[i]);
		__builtin_prefetch(heads[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const char *node = (const char *)ledger_of(table) + *buckets[i] * WORD;

		__builtin_prefetch(node);
		__builtin_prefetch(node + sizeof(struct row));
		__builtin_prefetch(table + *heads[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (*heads[i])
			__builtin_prefetch(table + index_record(table, *heads[i])->next);
}

uint32_t live_table_sweep(union bw_line *table, uint32_t most)
{
	const uint64_t now = bw_now();
	uint32_t swept = 0;
	struct row *row;

	ledger_schedule(table);
	for (enum bw_live_list list = BW_LIVE_ALLOW; list <= BW_LIVE_BAN; list++)
		for (; swept < most && (row = ledger_next_to_expire(table, list)) &&
		       row->until <= now;
		     swept++)
			set_until(table, row, 0);
	return swept;
}
