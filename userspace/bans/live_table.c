// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_table.h"

#include <stdlib.h>
#include <sys/param.h>

#include "image/image.h"
#include "bans/live_chains.h"

#define RECORDS_PER_CHAIN 2
#define RECORDS_FEWEST 1024
#define UNIT 8 /* the ledger is addressed in these */

/* At the start of the ledger, so that no hold has offset 0. */
struct ledger {
	uint32_t first_record; /* lines */
	uint32_t next_record;
	uint32_t end; /* units: a hold exists once this has moved past it */
	uint32_t capacity;
	uint32_t holds;
	uint32_t ranges; /* the newest hold that is no key */
	uint32_t sweep;	 /* the next chain */
	uint32_t dirty;
};

/*
 * One owner's ban or allowance. A record's @ledger field starts the list of its holds, through
 * @next. That of a hidden key starts the list of the bans on all its tuples, through @sibling.
 */
struct hold {
	uint64_t until; /* 0 once it has ended */
	uint32_t record;
	uint32_t next;
	uint32_t sibling; /* for a range, the range before it */
	uint16_t units;
	uint8_t list;
	uint8_t is_range;
	char rest[]; /* the struct entry of a range, then the owner and the note */
};

static struct ledger *ledger_of(const union bw_line *table)
{
	return (struct ledger *)(table + ((const struct bw_live_header *)table)->public_lines);
}

static struct hold *hold_at(const union bw_line *table, uint32_t offset)
{
	return (struct hold *)((char *)ledger_of(table) + (size_t)offset * UNIT);
}

static const char *hold_owner(const struct hold *hold)
{
	return hold->rest + (hold->is_range ? sizeof(struct entry) : 0);
}

static const char *hold_note(const struct hold *hold)
{
	return strchr(hold_owner(hold), '\0') + 1;
}

static size_t hold_bytes(const struct ban *ban)
{
	return roundup(sizeof(struct hold) + (entry_is_key(&ban->entry) ? 0 : sizeof(ban->entry)) +
			       strlen(ban->owner) + strlen(ban->note) + 2,
		       UNIT);
}

static bool record_is_tuple(const struct bw_live_record *record)
{
	return record_kind(record) == BW_TUPLE4 || record_kind(record) == BW_TUPLE6;
}

static bool record_is_hidden(const struct bw_live_record *record)
{
	return record_is_tuple(record) && record->service == record_for_hidden(record).service;
}

void live_demand_add(struct live_demand *demand, const struct ban *ban)
{
	demand->records += ban->entry.scope.protocol ? 2 : 1;
	demand->ledger_bytes += hold_bytes(ban);
}

/* The bytes that each record of a table takes, with its share of the chains and of the ledger. */
static size_t bytes_per_record(const struct live_demand *demand)
{
	return BW_LINE_BYTES + 2 * sizeof(uint32_t) / RECORDS_PER_CHAIN +
	       MAX(howmany(demand->ledger_bytes, MAX(demand->records, 1)), 48);
}

#define OVERHEAD_BYTES (4 * BW_PAGE_BYTES)

size_t live_table_bytes(const struct live_demand *demand)
{
	return OVERHEAD_BYTES + MAX(demand->records * 3 / 2 * bytes_per_record(demand),
				    RECORDS_FEWEST * bytes_per_record(&(struct live_demand){ 0 }));
}

void live_table_init(union bw_line *table, size_t bytes, const struct live_demand *demand)
{
	const uint32_t records = (bytes - OVERHEAD_BYTES) / bytes_per_record(demand);
	const uint32_t chains = records / RECORDS_PER_CHAIN + 1;
	const uint32_t array_lines = lines_for(chains * sizeof(uint32_t));
	const uint32_t first_record = BW_PAGE_LINES + 2 * array_lines;
	struct bw_live_header *header = (struct bw_live_header *)table;

	*header = (struct bw_live_header){
		.magic = BW_LIVE_MAGIC,
		.bloom = { BW_PAGE_LINES, chains },
		.heads_line = BW_PAGE_LINES + array_lines,
		.public_lines = roundup(first_record + records, BW_PAGE_LINES),
	};
	arc4random_buf(&header->seed, sizeof(header->seed));
	*ledger_of(table) = (struct ledger){
		.first_record = first_record,
		.next_record = first_record,
		.end = sizeof(struct ledger) / UNIT,
		.capacity = (bytes - (size_t)header->public_lines * BW_LINE_BYTES) / UNIT,
	};
}

static uint32_t records_end(const union bw_line *table)
{
	return ((const struct bw_live_header *)table)->public_lines;
}

bool live_table_has_room(const union bw_line *table, const struct live_demand *demand)
{
	const struct ledger *ledger = ledger_of(table);

	return demand->records <= records_end(table) - ledger->next_record &&
	       demand->ledger_bytes / UNIT <= ledger->capacity - ledger->end;
}

bool live_table_is_sparse(const union bw_line *table)
{
	const struct ledger *ledger = ledger_of(table);
	const uint32_t records = records_end(table) - ledger->first_record;

	return !ledger->holds || (records > 4 * RECORDS_FEWEST && ledger->holds < records / 64);
}

uint32_t live_table_holds(const union bw_line *table)
{
	return table ? ledger_of(table)->holds : 0;
}

bool live_table_is_dirty(const union bw_line *table)
{
	return ledger_of(table)->dirty;
}

void live_table_set_dirty(union bw_line *table, bool dirty)
{
	__atomic_store_n(&ledger_of(table)->dirty, dirty, __ATOMIC_SEQ_CST);
}

/* The line of @key's record, linking a new one if need be; 0 if its chain has no room. */
static uint32_t record_get(const struct chains *chains, const struct bw_live_record *key)
{
	uint32_t length, line = chains_find(chains, key, &length);

	/* One place is kept for the hidden key that may follow a tuple into the same chain. */
	if (line || length + !record_is_hidden(key) >= BW_LIVE_CHAIN)
		return line;
	line = ledger_of(chains->base)->next_record++;
	*chains_record(chains, line) = *key;
	chains_link(chains, line);
	return line;
}

/* Makes the hidden key of @tuple last at least to @until. Returns its list, or NULL for no room. */
static uint32_t *hidden_extend(const struct chains *chains, const struct bw_live_record *tuple,
			       uint64_t until)
{
	const struct bw_live_record key = record_for_hidden(tuple);
	const uint32_t line = record_get(chains, &key);
	struct bw_live_record *hidden = chains_record(chains, line);

	if (!line)
		return NULL;
	BW_RELEASE(hidden->ban_until, MAX(hidden->ban_until, until));
	return &hidden->ledger;
}

/*
 * Ends the hidden key of @tuple with the last of its bans. The longest moves to the front, so that
 * deleting many others takes one walk in all.
 */
static void hidden_refresh(const struct chains *chains, const struct bw_live_record *tuple,
			   uint64_t now)
{
	const struct bw_live_record key = record_for_hidden(tuple);
	uint32_t length;
	const uint32_t line = chains_find(chains, &key, &length);
	struct bw_live_record *hidden = chains_record(chains, line);
	uint32_t rest = hidden->ledger;
	uint64_t longest = 0;

	if (!line || (rest && hold_at(chains->base, rest)->until == hidden->ban_until))
		return;
	for (hidden->ledger = 0; rest;) {
		const uint32_t offset = rest;
		struct hold *hold = hold_at(chains->base, offset);
		uint32_t *link = &hidden->ledger;

		rest = hold->sibling;
		if (hold->until <= now)
			continue;
		if (hold->until <= longest)
			link = &hold_at(chains->base, *link)->sibling;
		longest = MAX(longest, hold->until);
		hold->sibling = *link;
		*link = offset;
	}
	BW_RELEASE(hidden->ban_until, longest);
	if (!longest)
		chains_unlink(chains, line);
}

/* Drops the holds that have ended, and tells the lookups what the others come to. */
static void record_refresh(const struct chains *chains, uint32_t line, uint64_t now)
{
	struct bw_live_record *record = chains_record(chains, line);
	uint64_t until[BW_LIVE_BAN + 1] = { 0 };

	for (uint32_t *link = &record->ledger; *link;) {
		struct hold *hold = hold_at(chains->base, *link);

		if (hold->until > now) {
			until[hold->list] = MAX(until[hold->list], hold->until);
			link = &hold->next;
		} else {
			hold->until = 0;
			*link = hold->next;
			ledger_of(chains->base)->holds--;
		}
	}
	BW_RELEASE(record->allow_until, until[BW_LIVE_ALLOW]);
	BW_RELEASE(record->ban_until, until[BW_LIVE_BAN]);
	if (!record->ledger)
		chains_unlink(chains, line);
}

/* @siblings is the start of the list that the hold joins, or NULL. */
static void hold_append(const struct chains *chains, uint32_t line, const struct ban *ban,
			uint64_t until, uint32_t *siblings)
{
	struct bw_live_record *record = chains_record(chains, line);
	struct ledger *ledger = ledger_of(chains->base);
	const uint32_t offset = ledger->end;
	struct hold *hold = hold_at(chains->base, offset);
	char *rest = hold->rest;

	*hold = (struct hold){
		.until = until,
		.record = line,
		.next = record->ledger,
		.sibling = siblings ? *siblings : 0,
		.units = hold_bytes(ban) / UNIT,
		.list = ban->list,
		.is_range = record_kind(record) == BW_KINDS,
	};
	if (hold->is_range)
		rest = mempcpy(rest, &ban->entry, sizeof(ban->entry));
	stpcpy(stpcpy(rest, ban->owner) + 1, ban->note);
	BW_RELEASE(ledger->end, offset + hold->units);
	record->ledger = offset;
	ledger->holds++;
	if (siblings)
		BW_RELEASE(*siblings, offset);
}

static struct hold *hold_find(const struct chains *chains, uint32_t line, const struct ban *ban,
			      uint64_t now)
{
	uint32_t offset = line ? chains_record(chains, line)->ledger : 0;

	for (; offset; offset = hold_at(chains->base, offset)->next) {
		struct hold *hold = hold_at(chains->base, offset);

		if (hold->until > now && hold->list == ban->list &&
		    !strcmp(hold_owner(hold), ban->owner))
			return hold;
	}
	return NULL;
}

enum live_added live_table_add(union bw_line *table, const struct ban *ban)
{
	const struct bw_live_record key = record_for_entry(&ban->entry);
	const struct chains chains = chains_of(table);
	const uint64_t now = bw_now();
	uint32_t length, line = chains_find(&chains, &key, &length);
	struct hold *held = hold_find(&chains, line, ban, now);
	const uint64_t until = MAX(held ? held->until : 0, ban->until);
	uint32_t *siblings = record_kind(&key) == BW_KINDS ? &ledger_of(table)->ranges : NULL;

	if (ban->until <= now)
		return LIVE_KEPT;
	if (!held && ledger_of(table)->holds >= LIVE_HOLDS_MAX)
		return LIVE_FULL;
	line = line ?: record_get(&chains, &key);
	if (!line)
		return LIVE_CROWDED;
	if (record_is_tuple(&key) && ban->list == BW_LIVE_BAN) {
		siblings = hidden_extend(&chains, &key, until);
		if (!siblings)
			return LIVE_CROWDED;
	}
	if (held && (!*ban->note || !strcmp(ban->note, hold_note(held)))) {
		held->until = until;
	} else {
		hold_append(&chains, line, ban, until, siblings);
		if (held)
			BW_RELEASE(held->until, 0);
	}
	record_refresh(&chains, line, now);
	return held ? LIVE_KEPT : LIVE_ADDED;
}

static uint32_t end_holds(const struct chains *chains, const struct ban *ban, uint64_t now)
{
	const struct bw_live_record key = record_for_entry(&ban->entry);
	uint32_t length, ended = 0;
	const uint32_t line = chains_find(chains, &key, &length);

	if (!line)
		return 0;
	for (uint32_t offset = chains_record(chains, line)->ledger; offset;) {
		struct hold *hold = hold_at(chains->base, offset);

		if (!*ban->owner || !strcmp(hold_owner(hold), ban->owner)) {
			ended += hold->until > now;
			hold->until = 0;
		}
		offset = hold->next;
	}
	record_refresh(chains, line, now);
	return ended;
}

void live_table_del(union bw_line *table, const struct ban *bans, size_t count, uint32_t *ended)
{
	const struct chains chains = chains_of(table);
	const uint64_t now = bw_now();

	for (size_t i = 0; i < count; i++)
		ended[i] = end_holds(&chains, &bans[i], now);
	for (size_t i = 0; i < count; i++) {
		const struct bw_live_record key = record_for_entry(&bans[i].entry);

		if (record_is_tuple(&key))
			hidden_refresh(&chains, &key, now);
	}
}

bool live_table_sweep(union bw_line *table, uint32_t most)
{
	const struct chains chains = chains_of(table);
	const uint32_t count = chains.header->bloom.words;
	struct ledger *ledger = ledger_of(table);
	const uint64_t now = bw_now();
	bool ranges = false;

	for (uint32_t swept = 0; swept < MIN(count, most); swept++) {
		ledger->sweep = (ledger->sweep + 1) % count;
		for (uint32_t line = chains.heads[ledger->sweep]; line;) {
			const struct bw_live_record *record = chains_record(&chains, line);

			if (!record_is_hidden(record))
				record_refresh(&chains, line, now);
			else if (record->ban_until <= now)
				chains_unlink(&chains, line);
			ranges |= !record->ledger && record_kind(record) == BW_KINDS;
			line = record->next;
		}
	}
	return ranges;
}

static struct ban hold_ban(const union bw_line *table, const struct hold *hold)
{
	struct ban ban = { .list = hold->list,
			   .until = hold->until,
			   .owner = hold_owner(hold),
			   .note = hold_note(hold) };

	if (hold->is_range)
		memcpy(&ban.entry, hold->rest, sizeof(ban.entry));
	else
		ban.entry = record_entry((const struct bw_live_record *)(table + hold->record));
	return ban;
}

static uint32_t hold_after(const union bw_line *table, enum live_walk walk, uint32_t offset)
{
	const struct ledger *ledger = ledger_of(table);

	if (walk == LIVE_RANGES)
		return offset ? hold_at(table, offset)->sibling : BW_ACQUIRE(ledger->ranges);
	offset += offset ? hold_at(table, offset)->units : sizeof(*ledger) / UNIT;
	return offset < BW_ACQUIRE(ledger->end) ? offset : 0;
}

bool live_table_next(const union bw_line *table, enum live_walk walk, uint32_t *cursor,
		     struct ban *ban)
{
	while (table && (*cursor = hold_after(table, walk, *cursor))) {
		if (bw_in_force(hold_at(table, *cursor)->until)) {
			*ban = hold_ban(table, hold_at(table, *cursor));
			return true;
		}
	}
	return false;
}
