// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live table against a plain array of bans, on a clock that the test moves. */
#include <sys/param.h>

#include "bans/ledger.h"
#include "bans/live_index.h"
#include "bans/live_search.h"
#include "bans/live_table.h"
#include "image/lookup.h"
#include "support/harness.h"

#define ENTRIES 150
#define OWNERS 3
#define HOSTS 2
#define STEPS_A_ROUND 3000

static const char *const owners[OWNERS] = { "", "fail2ban", "crowdsec" };
static const char *const notes[] = { "", "", "scan", "flood" };
static struct entry entries[ENTRIES];
static struct ban model[ENTRIES][OWNERS][HOSTS][BW_LIVE_BAN];
static uint64_t now = BW_SECOND;
static union bw_line *table;
static size_t table_bytes;

#define for_each_modelled(each)                             \
	for (const struct ban *(each) = &model[0][0][0][0]; \
	     (const void *)(each) < (void *)(&model + 1); (each)++)

/* In place of the C library's. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ now / BW_SECOND, now % BW_SECOND };
	return 0;
}

/* Near a few places, the ends of the address space among them, so that entries overlap. */
static u128 random_address(enum bw_family family)
{
	const u128 last = prefix_host_bits(0, family), places[] = { 0, last, last / 3, last / 7 };
	const unsigned int bits = one_in(2) ? 4 : random_below(family_bits(family));

	return random_of(places) ^ (random_between(0, last) & (((u128)1 << bits) - 1));
}

static struct bw_span random_span(enum bw_family family)
{
	const u128 a = random_address(family), b = one_in(2) ? a : random_address(family);
	const struct bw_span span = { addr_from_number(MIN(a, b), family),
				      addr_from_number(MAX(a, b), family) };

	if (one_in(3))
		return prefix_span(&span.first, random_below(family_bits(family) + 1), family);
	return span;
}

static struct bw_flow random_flow(void)
{
	const enum bw_family family = random_below(BW_FAMILIES);

	return (struct bw_flow){
		.src = addr_from_number(random_address(family), family),
		.dst = addr_from_number(random_below(2), family),
		.src_port = random_below(2),
		.dst_port = random_below(3),
		.protocol = one_in(4) ? BW_UDP : BW_TCP,
		.family = family,
		.flags = BW_FLOW_PORTS,
	};
}

static struct entry random_entry(void)
{
	const struct bw_flow flow = random_flow();
	const struct port_range ports = { flow.dst_port, flow.dst_port + random_below(2),
					  flow.protocol };
	struct entry entry = entry_from_span(random_span(flow.family), flow.family);

	if (one_in(4))
		return entry_from_flow(&flow);
	if (one_in(50))
		entry = entry_from_span(prefix_span(&flow.src, 0, BW_IPV6), ENTRY_BOTH_FAMILIES);
	if (entry.family == ENTRY_BOTH_FAMILIES || one_in(3))
		entry_limit_ports(&entry, &ports);
	return entry;
}

static size_t find_entry(const struct entry *entry, size_t count)
{
	size_t index = 0;

	while (index < count && memcmp(&entries[index], entry, sizeof(*entry)) != 0)
		index++;
	return index;
}

static void rebuild(const struct ban *extra)
{
	AUTO_FREE union bw_line *old = table;
	struct live_demand demand = { .kinds = (1U << BW_LIVE_KINDS) - 1 };
	struct ban ban;
	bool failed;

	if (extra)
		live_demand_add(&demand, extra);
	for (uint32_t at = 0; live_table_next(old, &at, &ban);)
		live_demand_add(&demand, &ban);
	table_bytes = live_table_bytes(&demand);
	table = must(malloc(table_bytes));
	do {
		failed = false;
		live_table_init(memset(table, 0, table_bytes), &demand);
		for (uint32_t at = 0; live_table_next(old, &at, &ban);)
			failed |= live_table_add(table, &ban) == LIVE_NEEDS_REBUILD;
	} while (failed);
}

static enum live_outcome add(const struct ban *ban)
{
	enum live_outcome outcome;

	while ((outcome = live_table_add(table, ban)) == LIVE_NEEDS_REBUILD)
		rebuild(ban);
	return outcome;
}

static enum live_outcome model_add(struct ban *had, const struct ban *ban)
{
	const struct ban before = *had;

	if (had->until <= now) {
		*had = *ban;
		return ban->until > now ? LIVE_ADDED : LIVE_OVER;
	}
	had->until = ban->replaces ? ban->until : MAX(had->until, ban->until);
	if (ban->until <= now)
		return ban->replaces ? LIVE_LIFTED : LIVE_OVER;
	had->note = *ban->note ? ban->note : had->note;
	return had->until == before.until && !strcmp(had->note, before.note) ? LIVE_UNCHANGED :
									       LIVE_UPDATED;
}

static void change_at_random(void)
{
	const size_t entry = random_below(ENTRIES), owner = random_below(OWNERS);
	const uint32_t host = random_below(HOSTS);
	struct ban ban = ban_of(entries[entry], one_in(20) ? BW_LIVE_ALLOW : BW_LIVE_BAN,
				one_in(30) ? BW_FOREVER : now - 20 + random_below(3 * ENTRIES));
	uint32_t ended = 0;

	ban.owner = owners[owner];
	ban.host.word[3] = host;
	ban.note = random_of(notes);
	ban.since = now;
	ban.replaces = one_in(3);
	if (!one_in(3)) {
		assert_int_equal(add(&ban),
				 model_add(&model[entry][owner][host][ban.list - 1], &ban));
		return;
	}
	for (size_t i = 0; i < (size_t)OWNERS * HOSTS; i++) {
		struct ban *had = &model[entry][i / HOSTS][i % HOSTS][ban.list - 1];

		if (!owner || (owner == i / HOSTS && (!host || host == i % HOSTS))) {
			ended += had->until > now;
			had->until = 0;
		}
	}
	assert_int_equal(live_table_del(table, &ban, ban.list), ended);
}

static bool covers_source(const struct ban *ban, const struct bw_flow *flow)
{
	return ban->until > now && entry_has_family(&ban->entry, flow->family) &&
	       bw_span_holds(&ban->entry.src, &flow->src);
}

/* A flow that hides its ports matches a tuple by its addresses, whatever the protocol. */
static bool ban_holds(const struct ban *ban, struct bw_flow flow)
{
	const struct entry own = entry_for_family(&ban->entry, flow.family);

	if (flow.flags & BW_FLOW_HIDES_PORTS && entry_is_key(&own))
		flow.protocol = BW_PROTOCOL_UNKNOWN;
	return bw_scope_holds(&own.scope, &flow, ban->list == BW_LIVE_ALLOW);
}

static void check_flow(struct bw_flow flow)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LIVE] = { table,
								  table_bytes / BW_LINE_BYTES } };
	const struct bw_span source = { flow.src, flow.src };
	AUTO_VEC struct vec reasons = { 0 };
	uint32_t expected = 0, found;
	size_t covering = 0;

	if (one_in(3)) {
		flow.flags = one_in(2) ? BW_FLOW_HIDES_PORTS : 0;
		flow.src_port = flow.dst_port = 0;
	}
	for_each_modelled(ban)
	{
		if (covers_source(ban, &flow)) {
			covering++;
			expected |= ban_holds(ban, flow) ? ban->list : 0;
		}
	}
	found = filter_gather(&filter, &flow).found;
	assert_int_equal(found & -found, expected & -expected);
	live_table_search(table, &source, flow.family, &reasons);
	assert_int_equal(reasons.count, covering);
}

static void check_an_edge(void)
{
	const struct entry entry = entry_for_family(&random_of(entries), random_below(BW_FAMILIES));
	const enum bw_family family = entry.family;
	const u128 edge = addr_number(one_in(2) ? &entry.src.first : &entry.src.last, family);
	struct bw_flow flow = entry.scope.protocol ? entry_to_flow(&entry) : random_flow();

	flow.dst = flow.family == family ? flow.dst : (struct bw_addr){ { 0 } };
	flow.family = family;
	flow.src = addr_from_number(edge + random_below(3) - 1, family);
	check_flow(flow);
}

static void check_ledger(void)
{
	uint32_t expected[LIVE_LISTS] = { 0 }, listed = 0;
	struct ban ban;

	for_each_modelled(had) expected[had->list] += had->until > now;
	for (uint32_t at = 0; live_table_next(table, &at, &ban); listed++) {
		const size_t owner = !*ban.owner ? 0 : !strcmp(ban.owner, owners[1]) ? 1 : 2;
		const struct ban *had = &model[find_entry(&ban.entry, ENTRIES)][owner]
					      [ban.host.word[3]][ban.list - 1];

		assert_int_equal(ban.until, had->until);
		assert_int_equal(ban.since, had->since);
		assert_string_equal(ban.note, had->note);
	}
	assert_int_equal(listed, expected[BW_LIVE_ALLOW] + expected[BW_LIVE_BAN]);
	for (int dirty = 1; dirty >= 0; dirty--) {
		live_table_set_dirty(table, dirty);
		for (enum bw_live_list list = BW_LIVE_ALLOW; list <= BW_LIVE_BAN; list++)
			assert_int_equal(live_table_count(table, list), expected[list]);
	}
}

static void check_nothing_is_left(void)
{
	const struct bw_live_header *header = index_header(table);

	for (size_t i = 0; i < ENTRIES; i++) {
		const struct ban ban = ban_of(entries[i], BW_LIVE_BAN, 0);

		live_table_del(table, &ban, BW_LIVE_BAN);
		live_table_del(table, &ban, BW_LIVE_ALLOW);
	}
	assert_int_equal(live_table_kinds(table), 0);
	assert_int_equal(
		ledger_of(table)->claims[BW_LIVE_ALLOW] + ledger_of(table)->claims[BW_LIVE_BAN], 0);
	for (uint32_t i = 0; i < header->bloom.words; i++)
		assert_int_equal(((const uint32_t *)(table + header->bloom.line))[i], 0);
}

static void every_kind_of_entry_stays_exact_through_random_changes(void **state)
{
	(void)state;
	random_seed(4);
	for (size_t round = 0; round < sized(2, 12, 1000); round++) {
		memset(model, 0, sizeof(model));
		for (size_t i = 0; i < ENTRIES; i += find_entry(&entries[i], i) == i)
			entries[i] = random_entry();
		rebuild(NULL);
		for (size_t step = 0; step < STEPS_A_ROUND; step++, now++) {
			change_at_random();
			check_an_edge();
			check_flow(random_flow());
			if (one_in(20))
				live_table_sweep(table, random_below(20));
			if (one_in(50))
				check_ledger();
		}
		check_nothing_is_left();
	}
}

static struct ban port_ban(const char *source, uint16_t port, uint64_t until)
{
	struct ban ban = ban_of((struct entry){ .family = 0 }, BW_LIVE_BAN, until);

	assert_null(ban_parse_entry(source, strlen(source), &ban));
	entry_limit_ports(&ban.entry, &(struct port_range){ port, port, BW_TCP });
	return ban;
}

static void a_rule_too_many_leaves_no_trace_and_fits_once_another_expires(void **state)
{
	const struct ban extra = port_ban("192.0.2.6-192.0.2.8", 999, BW_FOREVER);
	uint32_t keys;

	(void)state;
	rebuild(NULL);
	for (uint16_t port = 0; port < BW_LIVE_RULES_MAX; port++) {
		const struct ban ban =
			port_ban("192.0.2.8", port, port == 7 ? now + 1 : BW_FOREVER);

		assert_int_equal(add(&ban), LIVE_ADDED);
	}
	keys = ledger_of(table)->keys[BW_LIVE_RULES];
	assert_int_equal(add(&extra), LIVE_TOO_MANY_RULES);
	assert_int_equal(ledger_of(table)->keys[BW_LIVE_RULES], keys);
	now++;
	assert_int_equal(add(&extra), LIVE_ADDED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_entry_stays_exact_through_random_changes),
		cmocka_unit_test(a_rule_too_many_leaves_no_trace_and_fits_once_another_expires),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
