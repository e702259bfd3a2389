// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each layout that the builder picks gives the same verdicts in the XDP program. */
#include "report/terminal.h"
#include "support/generate.h"
#include "support/testbed.h"

static struct bw_header loaded_header(void)
{
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	return *bw_view_header(&slots.filter.slot[BW_SLOT_LISTS]);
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
	testbed_lists(&policy, &lists);
	for (size_t i = 0; i < LARGE_LIST_HOSTS; i++)
		list_add_host4((struct list *)lists.items + (i % 16 == 0), large_host(2 * i).src,
			       i);
	testbed_load(&policy, &lists);
}

static void a_large_table_is_exact_and_counts_each_list(void **state)
{
	const size_t hosts = sized(1600, LARGE_LIST_HOSTS, LARGE_LIST_HOSTS);

	(void)state;
	load_large_list();
	assert_true(loaded_header().lanes.count > 2);
	for (size_t i = 0; i < 2 * hosts; i++) {
		const struct packet host = large_host(i);

		if (testbed_drops(&host) != (i % 2 == 0))
			fail_msg("wrong verdict on %s", packet_key(&host).text);
	}
	assert_int_equal(testbed_list_count("small").packets, hosts / 16);
	assert_int_equal(testbed_list_count("large").packets, hosts - hosts / 16);
}

/* Prefixes of @length or a little shorter in 45.0.0.0/10, and a few hosts among them. */
static void check_dense_prefixes(size_t count, unsigned int length)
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
	testbed_load(&policy, NULL);
	header = loaded_header();
	assert_true(header.ranges.tree[BW_IPV4].words >
		    1U << (32 - header.ranges.tree[BW_IPV4].shift));
	assert_int_equal(header.table[BW_HOST4].line, 0);
	testbed_compare(&policy, generate_packet, sized(300, 10000, 100000));
}

static void grids_and_stray_hosts_give_the_models_verdicts(void **state)
{
	(void)state;
	generate_start(7);
	check_dense_prefixes(200, 24);
	check_dense_prefixes(sized(400, 2000, 2000), 30);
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

/* The largest map that a program names directly, and the smallest that it reads by pages. */
static void huge_images_give_the_models_verdicts(void **state)
{
	(void)state;
	if (sized(true, false, false))
		skip();
	for (int paged = 0; paged < 2; paged++) {
		AUTO_POLICY struct policy policy = { 0 };
		AUTO_LISTS struct vec lists = { 0 };

		generate_start(paged);
		generate_policy(&policy);
		testbed_lists(&policy, &lists);
		add_ballast(lists.items, BW_ELEMENT_BYTES_MAX - (paged ? 0 : 16 << 20));
		testbed_load(&policy, &lists);
		assert_int_equal(testbed_slot_bytes(BW_SLOT_LISTS) > BW_ELEMENT_BYTES_MAX, paged);
		testbed_compare(&policy, generate_packet, sized(0, 10000, 200000));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_large_table_is_exact_and_counts_each_list),
		cmocka_unit_test(grids_and_stray_hosts_give_the_models_verdicts),
		cmocka_unit_test(huge_images_give_the_models_verdicts),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
