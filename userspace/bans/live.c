// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live.h"

#include <stdlib.h>

#include "base/message.h"
#include "bans/live_table.h"
#include "image/ranges.h"

/* Each costs a page fault or two, and one command should take only milliseconds. */
#define SWEEP_CHAINS 128

struct live {
	const struct instance *instance;
	struct mapped table;
	/* What BW_SLOT_LIVE_RANGES is to become, if @index_stale. No lines is an empty slot. */
	struct image index;
	bool index_stale;
	uint32_t kinds; /* those of the table that the programs know */
};

static void live_free(struct live *live)
{
	mapped_close(&live->table);
	image_free(&live->index);
}

#define AUTO_LIVE __attribute__((cleanup(live_free)))

static uint32_t kinds_of(const struct mapped *table)
{
	return table->base ? ((const struct bw_live_header *)table->base)->kinds : 0;
}

static int ban_compare(const void *left, const void *right)
{
	const struct ban *a = left, *b = right;

	return memcmp(&a->entry, &b->entry, sizeof(a->entry)) ?: strcmp(a->owner, b->owner);
}

/* @deleted is sorted by ban_compare(). */
static bool is_deleted(const struct vec *deleted, struct ban ban)
{
	if (!deleted || !deleted->count)
		return false;
	if (bsearch(&ban, deleted->items, deleted->count, sizeof(ban), ban_compare))
		return true;
	ban.owner = "";
	return bsearch(&ban, deleted->items, deleted->count, sizeof(ban), ban_compare);
}

static void index_add(struct ranges *ranges, struct classes *classes, const struct ban *ban)
{
	ranges_add_entry(ranges, classes, &ban->entry,
			 (struct bw_rule){ .list = ban->list,
					   .allows = ban->list == BW_LIVE_ALLOW,
					   .until = ban->until });
}

/* Builds the index as it will be after a change, so that one it cannot hold is never made. */
static int index_prepare(struct live *live, const struct vec *added, const struct vec *deleted)
{
	AUTO_CLASSES struct classes classes = { .plain = BW_LIVE_BAN };
	AUTO_RANGES struct ranges ranges = { 0 };
	AUTO_IMAGE struct image index = { 0 };
	const struct ban *extra;
	struct ban ban;

	for (uint32_t at = 0; live_table_next(live->table.base, LIVE_RANGES, &at, &ban);)
		if (!is_deleted(deleted, ban))
			index_add(&ranges, &classes, &ban);
	if (added)
		vec_for_each(extra, added)
			index_add(&ranges, &classes, extra);
	if (ranges.edges[BW_IPV4].count || ranges.edges[BW_IPV6].count) {
		image_start(&index);
		if (ranges_finish_image(&ranges, &classes, &index))
			return -1;
	}
	image_free(&live->index);
	live->index = index;
	live->index_stale = true;
	index = (struct image){ 0 };
	return 0;
}

static int index_publish(struct live *live)
{
	const struct bw_view view = image_view(&live->index);
	AUTO_MAPPED struct mapped map = { 0 };

	if (!live->index_stale ||
	    (!view.base && !live->instance->state->map_id[BW_SLOT_LIVE_RANGES]))
		return 0;
	if ((view.base && mapped_copy(&map, BW_SLOT_LIVE_RANGES, &view)) ||
	    slot_publish(live->instance, BW_SLOT_LIVE_RANGES, &map))
		return -1;
	live->index_stale = false;
	return 0;
}

static bool copy_bans(union bw_line *to, const union bw_line *from)
{
	struct ban ban;

	for (uint32_t at = 0; live_table_next(from, LIVE_ALL, &at, &ban);)
		if (live_table_add(to, &ban) == LIVE_CROWDED)
			return false;
	return true;
}

/* Swaps in a fresh table with the bans in force and room for @demand, or none if it is empty. */
static int rebuild(struct live *live, struct live_demand demand)
{
	AUTO_MAPPED struct mapped fresh = { 0 };
	struct ban ban;

	for (uint32_t at = 0; live_table_next(live->table.base, LIVE_ALL, &at, &ban);)
		live_demand_add(&demand, &ban);
	while (demand.records) {
		if (mapped_create(&fresh, BW_SLOT_LIVE, live_table_bytes(&demand)))
			return -1;
		live_table_init(fresh.base, fresh.bytes, &demand);
		live_table_set_dirty(fresh.base, true);
		if (copy_bans(fresh.base, live->table.base))
			break;
		mapped_close(&fresh);
	}
	if (!fresh.base && (index_prepare(live, NULL, NULL) || index_publish(live)))
		return -1;
	if (slot_publish(live->instance, BW_SLOT_LIVE, &fresh))
		return -1;
	mapped_close(&live->table);
	live->table = fresh;
	live->kinds = kinds_of(&fresh);
	fresh = (struct mapped){ 0 };
	return 0;
}

static int live_begin(struct live *live, const struct instance *instance)
{
	live->instance = instance;
	if (slot_open(instance, BW_SLOT_LIVE, &live->table))
		return -1;
	if (!live->table.base)
		return 0;
	live->kinds = kinds_of(&live->table);
	if (live_table_is_dirty(live->table.base) &&
	    (rebuild(live, (struct live_demand){ 0 }) || index_prepare(live, NULL, NULL)))
		return -1;
	if (live->table.base)
		live_table_set_dirty(live->table.base, true);
	return 0;
}

/* On failure the table stays dirty, and the next writer tries again. */
static int live_end(struct live *live, uint32_t sweep)
{
	if (!live->table.base)
		return 0;
	if (live_table_sweep(live->table.base, sweep) && !live->index_stale &&
	    index_prepare(live, NULL, NULL))
		return -1;
	if (index_publish(live) ||
	    (live_table_is_sparse(live->table.base) && rebuild(live, (struct live_demand){ 0 })))
		return -1;
	if (live->kinds != kinds_of(&live->table) &&
	    slot_publish(live->instance, BW_SLOT_LIVE, &live->table))
		return -1;
	if (live->table.base)
		live_table_set_dirty(live->table.base, false);
	return 0;
}

static struct vec ranges_of(const struct vec *bans)
{
	struct vec ranges = { 0 };
	const struct ban *ban;

	vec_for_each(ban, bans)
		if (!entry_is_key(&ban->entry))
			*vec_push(&ranges, struct ban) = *ban;
	return ranges;
}

static struct live_demand demand_of(const struct ban *ban, const struct ban *end)
{
	struct live_demand demand = { 0 };

	for (uint32_t count = 0; ban < end && count <= LIVE_HOLDS_MAX; ban++, count++)
		live_demand_add(&demand, ban);
	return demand;
}

struct adding {
	const struct ban *end;
	bool skip_port_rules;
	bool purged;
	size_t added;
	size_t refused;
};

/* A fresh table has another seed, and nothing in it that has expired. */
static int add_one(struct live *live, const struct ban *ban, struct adding *adding)
{
	const struct live_demand one = demand_of(ban, ban + 1);
	enum live_added result = LIVE_CROWDED;

	for (;;) {
		if (live_table_has_room(live->table.base, &one))
			result = live_table_add(live->table.base, ban);
		if (result != LIVE_CROWDED && (result != LIVE_FULL || adding->purged))
			break;
		adding->purged |= result == LIVE_FULL;
		if (rebuild(live, demand_of(ban, adding->end)))
			return -1;
	}
	adding->added += result == LIVE_ADDED;
	adding->refused += result == LIVE_FULL;
	return 0;
}

static int add_all(struct live *live, const struct vec *bans, struct adding *adding)
{
	const struct live_demand demand = demand_of(bans->items, adding->end);
	const struct ban *ban;

	if ((!live->table.base || !live_table_has_room(live->table.base, &demand)) &&
	    rebuild(live, demand))
		return -1;
	vec_for_each(ban, bans) {
		if (adding->skip_port_rules && ban->entry.scope.protocol &&
		    !entry_is_key(&ban->entry))
			continue;
		if (add_one(live, ban, adding))
			return -1;
	}
	return 0;
}

int live_add(const struct instance *instance, const struct vec *bans, size_t *added)
{
	struct adding adding = { .end = (const struct ban *)bans->items + bans->count };
	AUTO_VEC struct vec ranges = ranges_of(bans);
	AUTO_LIVE struct live live = { 0 };
	int result;

	*added = 0;
	if (!bans->count)
		return 0;
	if (live_begin(&live, instance))
		return -1;
	adding.skip_port_rules = ranges.count && index_prepare(&live, &ranges, NULL);
	result = add_all(&live, bans, &adding);
	*added = adding.added;
	if (adding.skip_port_rules)
		result = fail("the entries with partial flows were not added");
	if (adding.refused)
		result = fail(
			"the live table is full at %d entries, so %zu were not added; `del` some, or move them to a list",
			LIVE_HOLDS_MAX, adding.refused);
	if (result && ranges.count && index_prepare(&live, NULL, NULL))
		return -1;
	return live_end(&live, SWEEP_CHAINS) ?: result;
}

int live_del(const struct instance *instance, const struct vec *bans, uint32_t *ended)
{
	AUTO_VEC struct vec ranges = ranges_of(bans);
	AUTO_LIVE struct live live = { 0 };

	memset(ended, 0, bans->count * sizeof(*ended));
	if (live_begin(&live, instance))
		return -1;
	if (!live.table.base)
		return 0;
	if (ranges.count) {
		qsort(ranges.items, ranges.count, sizeof(struct ban), ban_compare);
		if (index_prepare(&live, NULL, &ranges)) {
			live_end(&live, SWEEP_CHAINS);
			return fail(
				"nothing was deleted, as those rules would come into force; delete some of them first");
		}
	}
	live_table_del(live.table.base, bans->items, bans->count, ended);
	return live_end(&live, SWEEP_CHAINS);
}

int live_tidy(const struct instance *instance)
{
	AUTO_LIVE struct live live = { 0 };

	return live_begin(&live, instance) ?: live_end(&live, UINT32_MAX);
}

/* A table that is dirty while a reader holds the lock was left so by a killed writer. */
int live_open(struct mapped *table)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_READ) || slot_open(&instance, BW_SLOT_LIVE, table))
		return -1;
	if (!table->base || !live_table_is_dirty(table->base))
		return 0;
	mapped_close(table);
	instance_close(&instance);
	if (instance_open(&instance, INSTANCE_WRITE) || live_tidy(&instance))
		return -1;
	return slot_open(&instance, BW_SLOT_LIVE, table);
}

void live_print(FILE *out, const struct mapped *table, bool dated)
{
	struct ban ban;

	for (uint32_t at = 0; live_table_next(table->base, LIVE_ALL, &at, &ban);)
		ban_print(out, &ban, dated);
}
