// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Lists of addresses, through the XDP program, against the model. */
#include <unistd.h>

#include "lists/read.h"
#include "report/terminal.h"
#include "support/generate.h"
#include "support/testbed.h"
#include "image/lookup.h"

#define REAL_LISTS "../shared/lists/"

static void random_lists_give_the_models_verdicts_and_counts(void **state)
{
	(void)state;
	for (size_t seed = 0; seed < sized(5, 40, 200); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		generate_start(seed);
		generate_lists(&policy, 1 + seed % 4, seed % 5 ? 40 : 400);
		testbed_load(&policy, NULL);
		testbed_compare(&policy, generate_packet, sized(1000, 10000, 50000));
	}
}

static void each_of_a_thousand_lists_has_its_own_counter(void **state)
{
	AUTO_POLICY struct policy policy = { 0 };
	struct model_list *list;

	(void)state;
	generate_start(1000);
	generate_lists(&policy, sized(260, BW_LISTS_MAX, BW_LISTS_MAX), 1);
	vec_for_each(list, &policy.lists) {
		const uint32_t own = 0x2d000000 + random_below(1 << 24);

		list->rules.count = one_in(8);
		rules_add(&list->rules, (struct rule){ .src = { own, own + one_in(2) } });
	}
	testbed_load(&policy, NULL);
	testbed_compare(&policy, generate_packet, sized(1500, 30000, 300000));
}

static void the_ends_of_each_address_space_can_be_listed(void **state)
{
	static const char *const entries[] = {
		"0.0.0.0",   "::",   "255.255.255.255", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
		"0.0.0.0/0", "::/0", "::/10",		"128.0.0.0/1",
	};

	(void)state;
	generate_start(0);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(entries); i++) {
		AUTO_POLICY struct policy policy = { 0 };
		struct model_list *list = policy_add_list(&policy, "end");

		list->options.bogons = i % 2;
		assert_true(rule_parse(entries[i / 2], vec_push(&list->rules, struct rule)));
		testbed_load(&policy, NULL);
		testbed_compare(&policy, generate_packet, sized(150, 3000, 3000));
	}
}

/* Host @i of a run has this address. The run lists two of every three. */
static struct packet host_in_run(u128 start, u128 step, size_t i, enum bw_family family)
{
	return (struct packet){ .src = start + step * i, .family = family };
}

static void check_run(u128 start, u128 step, size_t count, enum bw_family family)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_LISTS struct vec lists = { 0 };

	policy_add_list(&policy, "run");
	testbed_lists(&policy, &lists);
	for (size_t i = 0; i < count; i++) {
		const struct packet host = host_in_run(start, step, i, family);
		const struct bw_flow flow = packet_query(&host);
		const struct entry entry = entry_from_flow(&flow);

		if (i % 3)
			list_add(lists.items, &entry, i);
	}
	testbed_load(&policy, &lists);
	for (size_t i = 0; i < count + count / 4; i++) {
		const struct packet host = host_in_run(start, step, i, family);

		if (testbed_drops(&host) != (i < count && i % 3))
			fail_msg("wrong verdict on %s", packet_key(&host).text);
	}
}

static void dense_runs_of_hosts_are_exact(void **state)
{
	const u128 documentation = (u128)0x20010db8 << 96;
	const size_t count = sized(1500, 40000, 1000000);
	const uint64_t cleared = testbed_totals().cleared.packets;

	(void)state;
	check_run(0x2d000000, 1, sized(1500, 200000, 15000000), BW_IPV4);
	check_run(0x2d000001, 256, count, BW_IPV4);
	check_run(documentation, 1, count, BW_IPV6);
	check_run(documentation + 1, (u128)1 << 64, count, BW_IPV6);
	if (count > 10000)
		assert_in_range(testbed_totals().cleared.packets - cleared, 1, count * 2);
}

/* A rule of a real list, with the last address that it or any rule before it reaches. */
struct reaching {
	struct rule rule;
	u128 reach;
};

static int by_first_address(const void *left, const void *right)
{
	const struct rule *a = left, *b = right;

	return (a->src.first > b->src.first) - (a->src.first < b->src.first);
}

static void read_rules(const char *path, enum bw_family family, struct vec *sorted)
{
	FILE *file = must(fopen(path, "re"));
	AUTO_FREE char *line = NULL;
	struct reaching *item, next;
	size_t capacity = 0;
	u128 reach = 0;

	while (getline(&line, &capacity, file) > 0) {
		line[strcspn(line, " \t\r\n;#")] = '\0';
		if (rule_parse(line, &next.rule) && next.rule.family == family)
			*vec_push(sorted, struct reaching) = next;
	}
	fclose(file);
	if (sorted->count)
		qsort(sorted->items, sorted->count, sizeof(next), by_first_address);
	vec_for_each(item, sorted)
		item->reach = reach = reach > item->rule.src.last ? reach : item->rule.src.last;
}

/* The model sees only the rules that could hold @address, of which rule @near is a neighbour. */
static void check_real_address(struct policy *policy, const struct vec *sorted, size_t near,
			       u128 address)
{
	struct vec *rules = &((struct model_list *)policy->lists.items)->rules;
	const struct reaching *items = sorted->items;
	const enum bw_family family = items[near].rule.family;
	const struct packet packet = { .src = address & prefix_around(0, 0, family).last,
				       .family = family };

	rules->count = 0;
	while (near < sorted->count && items[near].rule.src.first <= packet.src)
		near++;
	while (near-- && items[near].reach >= packet.src)
		rules_add(rules, items[near].rule);
	if (testbed_drops(&packet) != fate_drops(model_judge(policy, &packet).fate))
		fail_msg("wrong verdict on %s", packet_key(&packet).text);
}

static void check_real_list(const char *path, enum bw_family family)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_VEC struct vec sorted = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	int result;

	policy_add_list(&policy, "real");
	testbed_lists(&policy, &lists);
	capture_begin();
	result = list_read(lists.items, path, &(struct read_options){ 0 }, NULL, &terminal);
	capture_end();
	assert_int_equal(result, 0);
	testbed_load(&policy, &lists);
	read_rules(path, family, &sorted);
	assert_int_equal(sorted.count, list_count(lists.items));
	for (size_t i = 0; i < sorted.count; i += 1 + random_below(sized(1, 6, 1))) {
		const struct interval src = ((const struct reaching *)sorted.items)[i].rule.src;
		const u128 edges[] = { src.first - 1, src.first, src.last, src.last + 1 };

		for (size_t edge = 0; edge < ARRAY_SIZE(edges); edge++)
			check_real_address(&policy, &sorted, edges[edge] ? i : 0, edges[edge]);
	}
}

static void real_lists_are_exact_at_their_edges(void **state)
{
	(void)state;
	if (access(REAL_LISTS, R_OK))
		skip();
	check_real_list(REAL_LISTS "spamhaus-dropv6.txt", BW_IPV6);
	if (sized(true, false, false))
		return;
	check_real_list(REAL_LISTS "spamhaus-drop.txt", BW_IPV4);
	check_real_list(REAL_LISTS "firehol_level1.netset", BW_IPV4);
	check_real_list(REAL_LISTS "firehol_level4.netset", BW_IPV4);
	check_real_list(REAL_LISTS "ipsum.txt", BW_IPV4);
	check_real_list(REAL_LISTS "abuseipdb-s100-30d.ipv4", BW_IPV4);
	check_real_list(REAL_LISTS "ipip_country_us.netset", BW_IPV4);
	check_real_list(REAL_LISTS "country-us-v6.cidr", BW_IPV6);
	check_real_list(REAL_LISTS "fullbogons-ipv6.txt", BW_IPV6);
}

/* A policy's few keys would leave the smallest filter all but empty, and nobody unlucky. */
static void add_filler(struct vec *lists)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .name = "filler", .path = must(strdup("made up")) };
	for (uint32_t i = 0; i < 1000; i++)
		list_add_text(list, (const char *)&i, sizeof(i), i + 1);
}

/* Loads @lists again, approximately. Returns how many keys then drop that @exact passes. */
static size_t compare_approximate(const struct policy *policy, const struct vec *lists,
				  const struct bw_filter *exact, uint32_t hashes)
{
	AUTO_SLOTS struct slots slots = { 0 };
	size_t unlucky = 0;

	testbed_load_request(&(struct load_request){
		.lists = lists, .approx = { .rate = 0.1, .hashes = hashes }, .force = true });
	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	for (size_t i = 0; i < sized(500, 5000, 50000); i++) {
		const struct packet any = generate_query(policy), packet = packet_as_asked(&any);
		const struct bw_flow flow = packet_query(&packet);
		const uint32_t outcome = filter_lookup(&slots.filter, &flow).outcome;
		const bool listed = bw_outcome_drops(filter_lookup(exact, &flow).outcome);

		assert_int_equal(testbed_drops(&packet), bw_outcome_drops(outcome));
		if (!listed && bw_outcome_drops(outcome))
			unlucky++;
		assert_true(listed ? bw_outcome_drops(outcome) : outcome != BW_LISTED);
	}
	return unlucky;
}

/* No model knows which keys are unlucky, so XDP is held against the lookup that daemons get. */
static void approximate_lists_miss_nothing_and_agree_with_the_shared_lookup(void **state)
{
	/* Half a row, a scattered filter, a whole row, and two banks. */
	static const uint32_t hashes[] = { 0, 3, 8, 16, 0 };
	size_t unlucky = 0;

	(void)state;
	for (size_t seed = 0; seed < sized(4, 40, 200); seed++) {
		AUTO_POLICY struct policy policy = { 0 };
		AUTO_LISTS struct vec lists = { 0 };
		AUTO_SLOTS struct slots slots = { 0 };

		generate_start(seed);
		generate_policy(&policy);
		testbed_lists(&policy, &lists);
		for (struct list *list = lists.items;
		     seed % 2 && list < (struct list *)lists.items + lists.count; list++)
			list->items[ITEM_TUPLE4].count = list->items[ITEM_TUPLE6].count = 0;
		testbed_load(&policy, &lists);
		assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
		add_filler(&lists);
		unlucky += compare_approximate(&policy, &lists, &slots.filter,
					       hashes[seed % ARRAY_SIZE(hashes)]);
	}
	assert_true(unlucky > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_lists_give_the_models_verdicts_and_counts),
		cmocka_unit_test(each_of_a_thousand_lists_has_its_own_counter),
		cmocka_unit_test(the_ends_of_each_address_space_can_be_listed),
		cmocka_unit_test(dense_runs_of_hosts_are_exact),
		cmocka_unit_test(approximate_lists_miss_nothing_and_agree_with_the_shared_lookup),
		cmocka_unit_test(real_lists_are_exact_at_their_edges),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
