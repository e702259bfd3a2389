// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live table against an array of expiries, on a clock that the test moves. */
#include <sys/param.h>

#include "filter/lookup.h"
#include "bans/live_chains.h"
#include "bans/live_table.h"
#include "support/harness.h"

#define KEYS 4096
#define OWNERS 2
#define STEPS_A_ROUND 20000

static const char *const owners[OWNERS] = { "fail2ban", "crowdsec" };
static uint64_t until[KEYS][OWNERS][BW_LIVE_BAN + 1];
static uint64_t now = BW_SECOND;
static union bw_line *table;
static size_t table_bytes;

/* In place of the C library's. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ now / BW_SECOND, now % BW_SECOND };
	return 0;
}

/* Hosts and tuples of both families. Four tuples share each pair of addresses. */
static struct bw_flow nth_key(uint32_t key)
{
	struct bw_flow flow = { .src = { { 0x2d000000 + key } }, .family = key % 2 };

	if (key >= KEYS / 2) {
		flow.src.word[0] &= ~6U;
		flow.dst.word[0] = 0x2e000000;
		flow.dst_port = key & 6;
		flow.protocol = BW_TCP;
		flow.flags = BW_FLOW_PORTS;
	}
	return flow;
}

static struct entry nth_entry(uint32_t key)
{
	const struct bw_flow flow = nth_key(key);

	return entry_from_flow(&flow);
}

static bool is_held(uint32_t key, enum bw_live_list list)
{
	return until[key][0][list] > now || until[key][1][list] > now;
}

static void rebuild(void)
{
	struct live_demand demand = { .records = 3 * (uint64_t)KEYS };
	AUTO_FREE union bw_line *old = table;
	struct ban ban;
	bool crowded;

	for (uint32_t at = 0; live_table_next(old, LIVE_ALL, &at, &ban);)
		live_demand_add(&demand, &ban);
	table_bytes = live_table_bytes(&demand);
	table = must(malloc(table_bytes));
	do {
		crowded = false;
		live_table_init(memset(table, 0, table_bytes), table_bytes, &demand);
		for (uint32_t at = 0; live_table_next(old, LIVE_ALL, &at, &ban);)
			crowded |= live_table_add(table, &ban) == LIVE_CROWDED;
	} while (crowded);
}

static void add(uint32_t key, uint32_t owner)
{
	const struct ban ban = { nth_entry(key), one_in(8) ? BW_LIVE_ALLOW : BW_LIVE_BAN,
				 one_in(16) ? BW_FOREVER :
					      now + 1 + random_below(3 * (uint64_t)KEYS),
				 owners[owner],
				 one_in(2) ? "" :
				 one_in(2) ? "scan" :
					     "flood" };
	uint64_t *expected = &until[key][owner][ban.list];
	struct live_demand demand = { 0 };
	enum live_added added;

	live_demand_add(&demand, &ban);
	if (!live_table_has_room(table, &demand))
		rebuild();
	while ((added = live_table_add(table, &ban)) == LIVE_CROWDED)
		rebuild();
	assert_int_equal(added, *expected > now ? LIVE_KEPT : LIVE_ADDED);
	*expected = MAX(*expected, ban.until);
}

/* @owner is OWNERS for all of them. */
static void del(uint32_t key, uint32_t owner)
{
	const struct ban ban = { .entry = nth_entry(key),
				 .owner = owner < OWNERS ? owners[owner] : "" };
	uint32_t ended = 0, reported;

	for (uint32_t i = 0; i < OWNERS; i++) {
		if (owner != OWNERS && owner != i)
			continue;
		ended += (until[key][i][BW_LIVE_ALLOW] > now) + (until[key][i][BW_LIVE_BAN] > now);
		memset(until[key][i], 0, sizeof(until[key][i]));
	}
	live_table_del(table, &ban, 1, &reported);
	assert_int_equal(reported, ended);
}

static enum bw_kind kind_of(const struct bw_flow *flow)
{
	return (flow->protocol ? BW_TUPLE4 : BW_HOST4) + flow->family;
}

static uint32_t find(const struct bw_flow *flow)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LIVE] = { table,
								  table_bytes / BW_LINE_BYTES } };

	return bw_gather(&filter, flow).found;
}

static void check_key(uint32_t key)
{
	struct bw_flow flow = nth_key(key);

	assert_int_equal(find(&flow), is_held(key, BW_LIVE_ALLOW) ? BW_LIVE_ALLOW :
				      is_held(key, BW_LIVE_BAN)	  ? BW_LIVE_BAN :
								    0);
	if (flow.protocol) {
		bool banned = false;

		for (uint32_t port = 0; port <= 6; port += 2)
			banned |= is_held((key & ~6U) | port, BW_LIVE_BAN);
		flow.flags = BW_FLOW_HIDDEN;
		flow.dst_port = 0;
		assert_int_equal(find(&flow), banned ? BW_LIVE_BAN : 0);
	}
}

static void set_bits(uint32_t *words, const struct bw_flow *flow)
{
	const struct bw_live_header *header = chains_of(table).header;
	const uint32_t hash = bw_key_flow(flow, kind_of(flow), header->seed).hash >> 32;

	words[bw_scale(hash, header->bloom.words)] |= bw_bloom_mask(hash);
}

/* After a sweep, the filter is bit for bit the one that the keys in force would make afresh. */
static void check_bloom_words(void)
{
	const struct chains chains = chains_of(table);
	const uint32_t count = chains.header->bloom.words;
	AUTO_FREE uint32_t *expected = must_calloc(count, sizeof(*expected));

	for (uint32_t i = 0; i <= count / 1000; i++)
		live_table_sweep(table, 1000);
	for (uint32_t key = 0; key < KEYS; key++) {
		struct bw_flow flow = nth_key(key);

		if (is_held(key, BW_LIVE_ALLOW) || is_held(key, BW_LIVE_BAN))
			set_bits(expected, &flow);
		flow.flags = BW_FLOW_HIDDEN;
		flow.dst_port = 0;
		if (flow.protocol && is_held(key, BW_LIVE_BAN))
			set_bits(expected, &flow);
	}
	assert_memory_equal(chains.bloom, expected, count * sizeof(*expected));
}

static void check_ledger(void)
{
	const uint64_t *expiries = (const uint64_t *)until;
	size_t expected = 0, listed = 0;
	struct ban ban;

	for (size_t i = 0; i < sizeof(until) / sizeof(*expiries); i++)
		expected += expiries[i] > now;
	for (uint32_t at = 0; live_table_next(table, LIVE_ALL, &at, &ban); listed++) {
		const uint32_t key =
			ban.entry.src.first.word[0] % KEYS + ban.entry.scope.dst_port_first;

		assert_int_equal(ban.until,
				 until[key][strcmp(ban.owner, owners[0]) != 0][ban.list]);
	}
	assert_int_equal(listed, expected);
	assert_int_equal(live_table_holds(table), expected);
}

static void the_table_and_its_filter_stay_exact_through_millions_of_changes(void **state)
{
	(void)state;
	random_seed(4);
	rebuild();
	for (size_t round = 0; round < sized(5, 150, 1500); round++) {
		for (size_t step = 0; step < STEPS_A_ROUND; step++, now++) {
			const uint32_t key = random_below(KEYS);

			if (one_in(3))
				del(key, random_below(OWNERS + 1));
			else
				add(key, random_below(OWNERS));
			check_key(key);
			check_key(random_below(KEYS));
		}
		check_bloom_words();
		check_ledger();
	}
	for (uint32_t key = 0; key < KEYS; key++)
		del(key, OWNERS);
	check_bloom_words();
	assert_true(live_table_is_sparse(table));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_and_its_filter_stay_exact_through_millions_of_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
