// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each layout that the builder or the traffic picks gives the same verdicts in the XDP program. */
#include <bpf/libbpf.h>

#include "support/generate.h"
#include "support/rig.h"

static struct bw_header loaded_header(void)
{
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots), 0);
	return *bw_view_header(&slots.filter.slot[BW_SLOT_LISTS]);
}

static bool table_is_crowded(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	assert_int_equal(instance_open(&instance, INSTANCE_READ), 0);
	return instance.state->crowded[BW_HOST4];
}

#define LARGE_LIST_HOSTS 300000U

/* Hosts of one run: the even ones are listed, and a second list has one in 16 of those. */
static struct packet large_host(size_t i)
{
	return (struct packet){ .src = 0x2d000000 + 37 * i };
}

static void load_large_list(void)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_LISTS struct vec lists = { 0 };

	policy_add_list(&policy, "large");
	policy_add_list(&policy, "small");
	rig_lists(&policy, &lists);
	for (size_t i = 0; i < LARGE_LIST_HOSTS; i++)
		list_add_host4((struct list *)lists.items + (i % 16 == 0), large_host(2 * i).src,
			       i);
	rig_load(&policy, &lists);
}

static void a_packed_table_is_exact_and_counts_each_list(void **state)
{
	const size_t hosts = sized(1600, LARGE_LIST_HOSTS, LARGE_LIST_HOSTS);

	(void)state;
	load_large_list();
	assert_int_not_equal(loaded_header().packed.line, 0);
	for (size_t i = 0; i < 2 * hosts; i++) {
		const struct packet host = large_host(i);

		if (rig_drops(&host) != (i % 2 == 0))
			fail_msg("wrong verdict on %s", packet_key(&host).text);
	}
	assert_int_equal(rig_list_count("small").packets, hosts / 16);
	assert_int_equal(rig_list_count("large").packets, hosts - hosts / 16);
}

static void a_flood_turns_the_bloom_filter_off_and_on_and_changes_no_count(void **state)
{
	AUTO_SLOTS struct slots slots = { 0 };
	uint64_t cleared;
	size_t next = 0;

	(void)state;
	load_large_list();
	assert_int_equal(slots_open_loaded(&slots), 0);
	cleared = rig_totals().cleared.packets;
	for (size_t turn = 0; turn < sized(2, 12, 40); turn++) {
		const bool flood = !table_is_crowded();

		while (table_is_crowded() != flood) {
			assert_in_range(next, 0, 10 * LARGE_LIST_HOSTS);
			for (const size_t end = next + 512; next < end; next++) {
				const struct packet host =
					large_host(next % LARGE_LIST_HOSTS * 2 + !flood);
				const struct bw_flow flow = packet_query(&host);

				assert_int_equal(rig_drops(&host), flood);
				cleared += bw_lookup(&slots.filter, &flow).outcome == BW_CLEARED;
			}
		}
	}
	assert_int_equal(rig_totals().cleared.packets, cleared);
}

static void a_flood_from_one_source_turns_the_bloom_filter_off(void **state)
{
	const struct packet listed = { .src = 0xcb007107 };
	size_t sent = 0;

	(void)state;
	RIG_LOAD(NULL, "203.0.113.7");
	for (size_t i = 0; table_is_crowded(); i++) {
		const struct packet other = large_host(i);

		assert_in_range(i, 0, LARGE_LIST_HOSTS);
		assert_false(rig_drops(&other));
	}
	while (!table_is_crowded()) {
		assert_in_range(sent, 0, 4096 * libbpf_num_possible_cpus());
		for (const size_t end = sent + 512; sent < end; sent++)
			assert_true(rig_drops(&listed));
	}
}

/* Prefixes of @length or a little shorter in 45.0.0.0/10, and a few hosts among them. */
static void check_crowded_prefixes(size_t count, unsigned int length)
{
	AUTO_POLICY struct policy policy = { 0 };
	struct bw_header header;

	for (size_t lists = 0; lists < 2; lists++) {
		struct model_list *list = policy_add_list(&policy, lists ? "second" : "first");

		for (size_t i = 0; i < count; i++)
			rules_add(&list->rules,
				  (struct rule){ .src = prefix_around(
							 0x2d000000 + random_below(1 << 22),
							 i % 20 ? length - random_below(3) : 32,
							 BW_IPV4) });
	}
	rig_load(&policy, NULL);
	header = loaded_header();
	assert_true(header.ranges.tree[BW_IPV4].words >
		    1U << (32 - header.ranges.tree[BW_IPV4].shift));
	assert_int_equal(header.table[BW_HOST4].line, 0);
	rig_compare(&policy, generate_packet, sized(300, 10000, 100000));
}

static void grids_and_stray_hosts_give_the_models_verdicts(void **state)
{
	(void)state;
	generate_start(7);
	check_crowded_prefixes(200, 24);
	check_crowded_prefixes(sized(400, 2000, 2000), 30);
}

/* Text keys lie before the tables, so they push what lookups read towards the end of the image. */
static void add_ballast(struct list *list, size_t bytes)
{
	char key[BW_TEXT_BYTES_MAX] = { 0 };

	for (uint32_t i = 0; i < bytes / sizeof(key); i++) {
		memcpy(key, &i, sizeof(i));
		list_add_text(list, key, sizeof(key), 1);
	}
}

static void move_to_the_paged_tier(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_MAPPED struct mapped fixed = { 0 }, paged = { 0 };
	struct bw_view view;

	assert_int_equal(instance_open(&instance, INSTANCE_WRITE), 0);
	assert_int_equal(slot_open(&instance, BW_SLOT_LISTS, &fixed), 0);
	view = mapped_view(&fixed);
	assert_int_equal(mapped_copy(&paged, BW_SLOT_LISTS, &view, true), 0);
	assert_int_equal(slot_publish(&instance, BW_SLOT_LISTS, &paged), 0);
}

static void every_size_tier_gives_the_models_verdicts(void **state)
{
	const size_t packets = sized(500, 10000, 200000);

	(void)state;
	for (uint32_t tier = 1; tier <= sized(3, BW_TIER_PAGED, BW_TIER_PAGED); tier++) {
		AUTO_POLICY struct policy policy = { 0 };
		AUTO_LISTS struct vec lists = { 0 };

		generate_start(tier);
		generate_policy(&policy);
		rig_lists(&policy, &lists);
		add_ballast(lists.items, tier > 1 ? bw_tier_bytes(tier - 1) : 0);
		rig_load(&policy, &lists);
		assert_int_equal(rig_tier(BW_SLOT_LISTS), tier);
		rig_compare(&policy, generate_packet, packets);
		if (tier == 2 || tier == 3) {
			move_to_the_paged_tier();
			assert_int_equal(rig_tier(BW_SLOT_LISTS), BW_TIER_PAGED);
			rig_compare(&policy, generate_packet, packets);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_packed_table_is_exact_and_counts_each_list),
		cmocka_unit_test(a_flood_turns_the_bloom_filter_off_and_on_and_changes_no_count),
		cmocka_unit_test(a_flood_from_one_source_turns_the_bloom_filter_off),
		cmocka_unit_test(grids_and_stray_hosts_give_the_models_verdicts),
		cmocka_unit_test(every_size_tier_gives_the_models_verdicts),
	};

	return cmocka_run_group_tests(tests, rig_setup, NULL);
}
