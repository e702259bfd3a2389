// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live.h"

#include <bpf/bpf.h>

#include "bans/ledger.h"
#include "bans/live_index.h"
#include "kernel/publish.h"
#include "links/sync.h"
#include "lists/syntax.h"

/* A change frees this many expired bans more than it could add, and takes only microseconds. */
#define SWEEP_EXTRA 64
#define REFUSALS_SHOWN 10

struct live {
	struct mapped table;
	const struct instance *instance;
	struct journal_draft *draft; /* or NULL */
};

static void live_close(struct live *live)
{
	mapped_close(&live->table);
}

#define AUTO_LIVE __attribute__((cleanup(live_close)))

/* A killed writer may have left a row and its replacement. */
static bool copy_bans(union bw_line *to, const union bw_line *from)
{
	struct ban group[LIVE_PREFETCH_MAX];
	size_t count = ARRAY_SIZE(group);

	for (uint32_t at = 0; count == ARRAY_SIZE(group);) {
		for (count = 0;
		     count < ARRAY_SIZE(group) && live_table_next(from, &at, &group[count]);)
			group[count++].replaces = true;
		live_table_prefetch(to, group, count);
		for (size_t i = 0; i < count; i++)
			if (live_table_add(to, &group[i]) == LIVE_NEEDS_REBUILD)
				return false;
	}
	return true;
}

static int table_create(struct mapped *table, const struct live_demand *demand, struct error *error)
{
	if (mapped_create(table, BW_SLOT_LIVE, live_table_bytes(demand), error))
		return -1;
	live_table_init(table->base, demand);
	return 0;
}

int live_publish_with_lists(const struct instance *instance, const struct mapped *lists,
			    struct error *error)
{
	AUTO_MAPPED struct mapped table = { 0 };
	struct slots slots;

	if (slot_open(instance, BW_SLOT_LIVE, &table, error) ||
	    (!table.base && table_create(&table, &(struct live_demand){ 0 }, error)))
		return -1;
	slots = (struct slots){
		.map = { [BW_SLOT_LISTS] = *lists, [BW_SLOT_LIVE] = table },
		.filter.slot = { [BW_SLOT_LISTS] = mapped_view(lists),
				 [BW_SLOT_LIVE] = mapped_view(&table) },
	};
	return slots_publish(instance, &slots, error);
}

static int publish_table(const struct instance *instance, const struct mapped *table,
			 struct error *error)
{
	if (slot_publish(instance, BW_SLOT_LIVE, table, error))
		return -1;
	links_renew(instance, error);
	return 0;
}

/* Swaps in a fresh table with the bans in force and room for @demand. */
static int rebuild(struct live *live, struct live_demand demand, struct error *error)
{
	AUTO_MAPPED struct mapped fresh = { 0 };
	struct ban ban;

	for (uint32_t at = 0; live_table_next(live->table.base, &at, &ban);)
		live_demand_add(&demand, &ban);
	for (;;) {
		if (table_create(&fresh, &demand, error))
			return -1;
		live_table_set_dirty(fresh.base, true);
		if (copy_bans(fresh.base, live->table.base))
			break;
		mapped_close(&fresh);
	}
	if (publish_table(live->instance, &fresh, error))
		return -1;
	mapped_close(&live->table);
	live->table = fresh;
	fresh = (struct mapped){ 0 };
	return 0;
}

static int compact(struct live *live, struct error *error)
{
	return rebuild(live, (struct live_demand){ 0 }, error);
}

/* Programs look only for the kinds of key that the table had when they were loaded. */
static int set_kinds(struct live *live, uint32_t kinds, struct error *error)
{
	struct bw_live_header *header = index_header(live->table.base);

	if (header->kinds == kinds)
		return 0;
	BW_RELEASE(header->kinds, kinds);
	return publish_table(live->instance, &live->table, error);
}

/* New kinds and a larger table both take new programs, so one rebuild serves for both. */
static int admit_kinds(struct live *live, const struct live_demand *demand, struct error *error)
{
	const uint32_t kinds = live->table.base ? index_header(live->table.base)->kinds : 0;

	if (!(demand->kinds & ~kinds))
		return 0;
	if (live->table.base && live_table_has_room(live->table.base, demand))
		return set_kinds(live, kinds | demand->kinds, error);
	return rebuild(live, *demand, error);
}

/* After a failure from here on, the table stays dirty, and the next writer starts afresh. */
static int live_begin(struct live *live, const struct instance *instance, struct error *error)
{
	live->instance = instance;
	if (slot_open(instance, BW_SLOT_LIVE, &live->table, error) ||
	    (live->table.base && live_table_is_dirty(live->table.base) && compact(live, error)))
		return -1;
	if (live->table.base)
		live_table_set_dirty(live->table.base, true);
	return 0;
}

static int live_end(struct live *live, uint32_t sweep, struct error *error)
{
	if (!live->table.base)
		return 0;
	live_table_sweep(live->table.base, sweep);
	if (live_table_is_sparse(live->table.base) && compact(live, error))
		return -1;
	live_table_set_dirty(live->table.base, false);
	return 0;
}

/* What the unexpired bans from @ban on need of a table, up to the most that one can hold. */
static struct live_demand demand_of(const struct vec *bans, const struct ban *ban)
{
	const struct ban *end = (const struct ban *)bans->items + bans->count;
	struct live_demand demand = { 0 }, beyond = { 0 };
	const uint64_t now = bw_now();

	for (; ban < end; ban++)
		if (ban->until > now)
			live_demand_add(demand.records < LIVE_ENTRIES_MAX ? &demand : &beyond, ban);
	demand.kinds |= beyond.kinds;
	return demand;
}

/*
 * A lookup reads a ban and its allowance one after the other. So between changing the two, those
 * under way must finish, which takes milliseconds. The kernel waits for them whenever a map of maps
 * is updated. membarrier() would do the same, but a kernel with nohz_full refuses it.
 */
static int await_lookups(struct error *error)
{
	const uint32_t key = 0, size = sizeof(key);
	AUTO_CLOSE const int inner = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, size, size, 1, NULL);
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = inner);
	AUTO_CLOSE int outer = -1;

	if (inner >= 0)
		outer = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, size, size, 1, &options);
	if (outer < 0 || bpf_map_update_elem(outer, &key, &inner, BPF_ANY))
		return error_fail(error, "cannot wait for the packets that are being judged: %m");
	return 0;
}

/* The journal gets the ban as the table now has it, which may have kept a later end or a note. */
static void draft_outcome(const struct live *live, struct ban ban, enum live_outcome outcome)
{
	if (!live->draft)
		return;
	if (outcome == LIVE_UPDATED)
		ban = row_ban(ledger_find(live->table.base, &ban));
	if (outcome == LIVE_LIFTED)
		ban_make_lift(&ban);
	if (outcome == LIVE_ADDED || outcome == LIVE_UPDATED || outcome == LIVE_LIFTED)
		journal_draft_ban(live->draft, &ban);
}

static void prefetch_from(const struct live *live, const struct vec *bans, const struct ban *ban)
{
	const size_t index = ban - (const struct ban *)bans->items;

	if (live->table.base && index % LIVE_PREFETCH_MAX == 0)
		live_table_prefetch(live->table.base, ban, bans->count - index);
}

static int add_list(struct live *live, const struct vec *bans, enum bw_live_list list,
		    struct live_tally *tally, struct error *error)
{
	const struct ban *ban;

	vec_for_each(ban, bans) {
		enum live_outcome outcome = LIVE_OVER;

		if (ban->list != list)
			continue;
		prefetch_from(live, bans, ban);
		while (live->table.base &&
		       (outcome = live_table_add(live->table.base, ban)) == LIVE_NEEDS_REBUILD) {
			outcome = LIVE_OVER;
			if (rebuild(live, demand_of(bans, list == BW_LIVE_BAN ? ban : bans->items),
				    error))
				return -1;
		}
		draft_outcome(live, *ban, outcome);
		if (tally->of[outcome]++ < REFUSALS_SHOWN && outcome == LIVE_TOO_MANY_RULES)
			error_set(
				error,
				"%s is not added: over %d different port rules would apply to its source; join ports into ranges such as 8000-8080, or destinations into prefixes",
				entry_format(&ban->entry).text, BW_LIVE_RULES_MAX);
	}
	return 0;
}

static bool has_bans(const struct vec *bans)
{
	const struct ban *ban;

	vec_for_each(ban, bans)
		if (ban->list == BW_LIVE_BAN)
			return true;
	return false;
}

/* Allowances come first, so that no ban is ever in force without one that came with it. */
int live_add(const struct instance *instance, const struct vec *bans, struct live_tally *tally,
	     struct journal_draft *draft, struct error *error)
{
	const struct live_demand demand = demand_of(bans, bans->items);
	const struct live_tally before = *tally;
	AUTO_LIVE struct live live = { .draft = draft };

	if (live_begin(&live, instance, error) || admit_kinds(&live, &demand, error))
		return -1;
	if (add_list(&live, bans, BW_LIVE_ALLOW, tally, error))
		return -1;
	if (tally->of[LIVE_ADDED] > before.of[LIVE_ADDED] && has_bans(bans) && await_lookups(error))
		return -1;
	if (add_list(&live, bans, BW_LIVE_BAN, tally, error) ||
	    live_end(&live, bans->count + SWEEP_EXTRA, error))
		return -1;
	if (tally->of[LIVE_FULL] > before.of[LIVE_FULL])
		return error_fail(
			error,
			"the live table is full, at %d entries or %d prefixes of ranges, so %zu were not added; `del` some, or move them to a list",
			LIVE_ENTRIES_MAX, LIVE_CLAIMS_MAX,
			tally->of[LIVE_FULL] - before.of[LIVE_FULL]);
	return tally->of[LIVE_TOO_MANY_RULES] > before.of[LIVE_TOO_MANY_RULES] ? -1 : 0;
}

int live_reserve(const struct instance *instance, const struct vec *sample, size_t count,
		 struct error *error)
{
	struct live_demand demand = demand_of(sample, sample->items);
	AUTO_LIVE struct live live = { 0 };

	demand.records = demand.records * count / sample->count;
	demand.row_bytes = demand.row_bytes * count / sample->count;
	if (live_begin(&live, instance, error) || rebuild(&live, demand, error))
		return -1;
	live_table_set_dirty(live.table.base, false);
	return 0;
}

/* Ends @named, which is what live_table_named() gives for @ban. */
static uint32_t end_named(struct live *live, const struct ban *ban, enum bw_live_list list,
			  struct vec *named)
{
	struct ban *ended;

	vec_for_each(ended, named) {
		ban_make_lift(ended);
		draft_outcome(live, *ended, LIVE_LIFTED);
	}
	named->count = 0;
	return live_table_del(live->table.base, ban, list);
}

int live_del(const struct instance *instance, const struct vec *bans, struct live_ended *ended,
	     struct journal_draft *draft, struct error *error)
{
	AUTO_LIVE struct live live = { .draft = draft };
	const struct ban *ban = bans->items;
	AUTO_VEC struct vec named = { 0 };
	bool must_wait = false;

	memset(ended, 0, bans->count * sizeof(*ended));
	if (live_begin(&live, instance, error))
		return -1;
	for (size_t i = 0; live.table.base && i < bans->count; i++) {
		prefetch_from(&live, bans, &ban[i]);
		live_table_named(live.table.base, &ban[i], BW_LIVE_BAN, &named);
		ended[i].bans = end_named(&live, &ban[i], BW_LIVE_BAN, &named);
		must_wait |= ended[i].bans;
	}
	for (size_t i = 0; live.table.base && i < bans->count; i++) {
		live_table_named(live.table.base, &ban[i], BW_LIVE_ALLOW, &named);
		if (must_wait && named.count) {
			if (await_lookups(error))
				return -1;
			must_wait = false;
		}
		ended[i].allowances = end_named(&live, &ban[i], BW_LIVE_ALLOW, &named);
	}
	return live_end(&live, SWEEP_EXTRA, error);
}

int live_tidy(const struct instance *instance, size_t *allowances_freed, struct error *error)
{
	AUTO_LIVE struct live live = { 0 };
	uint32_t kinds, allowances;

	if (live_begin(&live, instance, error))
		return -1;
	if (!live.table.base)
		return 0;
	allowances = ledger_of(live.table.base)->rows[BW_LIVE_ALLOW];
	live_table_sweep(live.table.base, UINT32_MAX);
	*allowances_freed += allowances - ledger_of(live.table.base)->rows[BW_LIVE_ALLOW];
	kinds = live_table_kinds(live.table.base);
	if (live_table_is_worn(live.table.base) ? compact(&live, error) :
						  set_kinds(&live, kinds, error))
		return -1;
	return live_end(&live, 0, error);
}

/* A table that is dirty while a reader holds the lock was left so by a killed writer. */
int live_open(struct slots *slots, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const struct mapped *table = &slots->map[BW_SLOT_LIVE];

	if (instance_open(&instance, INSTANCE_READ, error) || slots_open(&instance, slots, error))
		return -1;
	if (!table->base || !live_table_is_dirty(table->base))
		return 0;
	slots_close(slots);
	instance_close(&instance);
	if (instance_open(&instance, INSTANCE_WRITE, error) ||
	    live_tidy(&instance, &(size_t){ 0 }, error))
		return -1;
	return slots_open(&instance, slots, error);
}
