// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Many overlapping rules, against the entries themselves, and the size of what they come to. */
#include "image/lookup.h"
#include "image/build.h"
#include "report/terminal.h"
#include "support/harness.h"

#define FIRST_SOURCE 0x2d000000

static struct entry port_rule(uint32_t first, uint32_t last, uint16_t port)
{
	struct entry entry = entry_from_span(
		(struct bw_span){ { { FIRST_SOURCE + first } }, { { FIRST_SOURCE + last } } },
		BW_IPV4);

	if (port)
		entry_limit_ports(&entry, &(struct port_range){ port, port, BW_TCP });
	return entry;
}

static struct list *add_list(struct vec *lists, enum bw_mode mode)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .options.mode = mode };
	return list;
}

static void add_rule(struct list *list, struct entry entry)
{
	list_add(list, &entry, 1);
}

static int build(struct image *image, const struct vec *lists)
{
	struct build_notes notes;

	return image_build(image, lists, &(struct approx_request){ 0 }, &notes, &terminal);
}

static struct bw_verdict naive_verdict(const struct vec *lists, const struct bw_flow *flow)
{
	struct bw_verdict verdict = { BW_CLEAR, 0 };

	for (uint32_t i = 0; i < lists->count; i++) {
		const struct list *list = (const struct list *)lists->items + i;

		for (struct list_cursor at = { 0 }; list_next(list, &at);) {
			if (!entry_holds(&at.entry, flow))
				continue;
			if (list->options.mode == BW_MODE_DROP)
				return (struct bw_verdict){ BW_LISTED, i + 1 };
			verdict = (struct bw_verdict){ BW_COUNTED, verdict.list ?: i + 1 };
		}
	}
	return verdict;
}

static void overlapping_lists_and_rules_give_the_first_list_that_holds_a_flow(void **state)
{
	(void)state;
	random_seed(17);
	for (size_t round = 0; round < sized(3, 40, 2000); round++) {
		AUTO_LISTS struct vec lists = { 0 };
		AUTO_IMAGE struct image image = { 0 };
		struct bw_filter filter = { 0 };

		for (size_t count = 1 + random_below(40); count; count--) {
			struct list *list =
				add_list(&lists, one_in(2) ? BW_MODE_COUNT : BW_MODE_DROP);

			for (size_t i = 0; i < 6; i++) {
				const uint32_t first = random_below(500), port = random_below(30);

				add_rule(list,
					 port_rule(first,
						   first + 1 + random_below(one_in(2) ? 500 : 9),
						   port));
			}
		}
		assert_int_equal(build(&image, &lists), 0);
		filter.slot[BW_SLOT_LISTS] = image_view(&image);
		for (size_t i = 0; i < 2000; i++) {
			const struct entry key =
				port_rule(random_below(1000), 0, 1 + random_below(30));
			const struct bw_flow flow = entry_to_flow(&key);
			const struct bw_verdict found = filter_lookup(&filter, &flow);
			const struct bw_verdict expected = naive_verdict(&lists, &flow);

			assert_memory_equal(&found, &expected, sizeof(found));
		}
	}
}

static void wide_rules_are_not_copied_for_each_narrow_one(void **state)
{
	AUTO_LISTS struct vec lists = { 0 };
	AUTO_IMAGE struct image image = { 0 };
	struct list *list = add_list(&lists, BW_MODE_DROP);
	size_t alone;

	(void)state;
	for (uint32_t i = 0; i < 2000; i++) {
		add_rule(list, port_rule(8 * i, 8 * i + 7, 1000 + i));
		add_rule(list, port_rule(8 * i + 3, 8 * i + 3, 4000 + i));
	}
	assert_int_equal(build(&image, &lists), 0);
	alone = image.lines.count;
	for (uint16_t port = 1; port <= 60; port++)
		add_rule(list, port_rule(0, 1 << 20, port));
	assert_int_equal(build(&image, &lists), 0);
	assert_in_range(image.lines.count, alone, alone * 3 / 2);
}

static void rules_that_a_wider_one_hides_are_refused_only_in_their_thousands(void **state)
{
	AUTO_LISTS struct vec lists = { 0 };
	AUTO_IMAGE struct image image = { 0 };
	struct entry all_ports = port_rule(0, 1 << 20, 0);
	struct list *list;

	(void)state;
	entry_limit_ports(&all_ports, &(struct port_range){ 0, UINT16_MAX, BW_TCP });
	add_rule(add_list(&lists, BW_MODE_DROP), all_ports);
	list = add_list(&lists, BW_MODE_DROP);
	for (uint32_t i = 1; i <= 3000; i++) {
		add_rule(list, port_rule(i, (1 << 20) - i, i));
		if (i == 300)
			assert_int_equal(build(&image, &lists), 0);
	}
	capture_begin();
	assert_int_equal(build(&image, &lists), -1);
	assert_non_null(strstr(capture_end(), "over 64 different port rules"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlapping_lists_and_rules_give_the_first_list_that_holds_a_flow),
		cmocka_unit_test(wide_rules_are_not_copied_for_each_narrow_one),
		cmocka_unit_test(rules_that_a_wider_one_hides_are_refused_only_in_their_thousands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
