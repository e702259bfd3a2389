// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The guard's thresholds, from either side. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "lists/syntax.h"
#include "lists/diff.h"
#include "policy/guard.h"
#include "report/terminal.h"

/* So many hosts, and an entry or two. */
struct version {
	uint32_t hosts;
	const char *entries[2];
};

struct step {
	struct version before, after;
	bool passes;
};

static struct list make_list(const struct version *version, bool is_feed)
{
	struct list list = { .name = "list", .options.fetched = is_feed };
	struct entry entry;

	for (uint32_t i = 0; i < version->hosts; i++)
		list_add_host4(&list, 0xcb007100 + i, i);
	for (size_t i = 0; i < ARRAY_SIZE(version->entries) && version->entries[i]; i++) {
		assert_null(entry_parse(version->entries[i], strlen(version->entries[i]), &entry,
					NULL));
		list_add(&list, &entry, 0);
	}
	return list;
}

static bool passes(const struct list *list, const struct held_list *before, struct held_list *facts)
{
	return !guard_judge(list, before, &(struct guard_terms){ 0 }, facts, &terminal);
}

static void check_steps(const struct step *steps, size_t count, bool is_feed)
{
	for (size_t i = 0; i < count; i++) {
		AUTO_LIST struct list before = make_list(&steps[i].before, is_feed);
		AUTO_LIST struct list after = make_list(&steps[i].after, is_feed);
		struct held_list accepted, facts;

		guard_judge(&before, NULL, &(struct guard_terms){ .force = true }, &accepted,
			    &terminal);
		if (passes(&after, &accepted, &facts) != steps[i].passes)
			fail_msg("step %zu is judged wrongly", i);
	}
}

static void no_list_may_empty_halve_or_gain_a_sixteenth(void **state)
{
	static const struct step steps[] = {
		{ { 0, { 0 } }, { 0, { 0 } }, true },
		{ { 1, { 0 } }, { 0, { 0 } }, false },
		{ { 99, { 0 } }, { 1, { 0 } }, true },
		{ { 100, { 0 } }, { 50, { 0 } }, true },
		{ { 100, { 0 } }, { 49, { 0 } }, false },
		{ { 1, { 0 } }, { 1, { "0.0.0.0/0" } }, false },
		{ { 1, { 0 } }, { 1, { "16.0.0.0/4" } }, false },
		{ { 1, { "0.0.0.0/1" } }, { 1, { "0.0.0.0/1", "128.0.0.0/5" } }, true },
		{ { 1, { "0.0.0.0/1" } }, { 1, { "0.0.0.0/1", "128.0.0.0/4" } }, false },
		{ { 1, { "16.0.0.0/4" } }, { 1, { "32.0.0.0/4" } }, false },
		{ { 1, { 0 } }, { 1, { "224.0.0.0/3", "10.0.0.0/8" } }, true },
		{ { 1, { 0 } }, { 1, { "::/0" } }, false },
		{ { 1, { 0 } }, { 1, { "2a00::/12" } }, false },
		{ { 1, { 0 } }, { 1, { "3000::/4", "8000::/1" } }, true },
		{ { 1, { 0 } }, { 1, { "tcp * -> *" } }, false },
		{ { 1, { 0 } }, { 1, { "udp [::/0] -> *:1024-65535" } }, false },
	};

	(void)state;
	check_steps(steps, ARRAY_SIZE(steps), false);
	check_steps(steps, ARRAY_SIZE(steps), true);
}

static void a_feed_has_less_room_than_the_operators_own_file(void **state)
{
	struct step steps[] = {
		{ { 200, { 0 } }, { 200, { "45.0.0.0/8" } }, true },
		{ { 200, { 0 } }, { 200, { "16.0.0.0/5", "16.0.0.0/5" } }, true },
		{ { 200, { 0 } }, { 200, { "2a00::/16" } }, true },
		{ { 200, { 0 } }, { 200, { "tcp * -> *:443" } }, true },
		{ { 200, { "44.0.0.0/8" } }, { 200, { "44.0.0.0/7" } }, true },
	};

	(void)state;
	check_steps(steps, ARRAY_SIZE(steps), false);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		steps[i].passes = false;
	check_steps(steps, ARRAY_SIZE(steps), true);
}

static void a_feed_may_grow_as_feeds_do(void **state)
{
	static const struct step steps[] = {
		{ { 200, { 0 } }, { 2000000, { 0 } }, true },
		{ { 200, { 0 } }, { 200, { "45.0.0.0/10", "2a00::/19" } }, true },
		{ { 200, { "44.0.0.0/8" } }, { 200, { "44.0.0.0/8", "45.0.0.0/9" } }, true },
		{ { 200, { 0 } }, { 200, { "tcp 45.0.0.0/16 -> *" } }, true },
	};

	(void)state;
	check_steps(steps, ARRAY_SIZE(steps), true);
}

static void growth_in_steps_adds_up_to_one_step(void **state)
{
	AUTO_LIST struct list feed = make_list(&(struct version){ .hosts = 200 }, true);
	struct held_list accepted, facts;
	uint32_t steps = 0;

	(void)state;
	assert_true(passes(&feed, NULL, &facts));
	do {
		const uint32_t first = 0x2d000000 + (steps++ << 20);
		const struct entry slash12 = entry_from_span(
			(struct bw_span){ { { first } }, { { first + (1 << 20) - 1 } } }, BW_IPV4);

		accepted = facts;
		list_add(&feed, &slash12, 0);
	} while (steps < 100 && passes(&feed, &accepted, &facts));
	assert_int_equal(steps, 5);
}

static void an_inverted_list_may_not_be_empty_or_lose_half_of_a_family(void **state)
{
	static const struct version first = { 0, { "32.0.0.0/4", "2a00::/16" } };
	static const struct {
		struct version after;
		bool passes;
	} steps[] = {
		{ { 0, { "32.0.0.0/5", "2a00::/17" } }, true },
		{ { 0, { "32.0.0.0/6", "2a00::/16" } }, false },
		{ { 1, { "32.0.0.0/4" } }, false },
		{ { 0, { "0.0.0.0/0", "2a00::/16" } }, false },
	};
	AUTO_LIST struct list before = make_list(&first, true);
	struct list empty = { .options.invert = true };
	struct held_list accepted, facts;

	(void)state;
	before.options.invert = true;
	assert_false(passes(&empty, NULL, &facts));
	assert_true(passes(&before, NULL, &accepted));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		AUTO_LIST struct list after = make_list(&steps[i].after, true);

		after.options.invert = true;
		assert_int_equal(passes(&after, &accepted, &facts), steps[i].passes);
	}
}

/* Holes of single addresses do not make all of IPv6 look like a list of unassigned space. */
static void only_wide_holes_mark_a_list_of_unassigned_space(void **state)
{
	(void)state;
	for (int wide = 0; wide < 2; wide++) {
		AUTO_LIST struct list feed =
			make_list(&(struct version){ 0, { "3000::/4" } }, true);
		struct held_list facts;

		for (uint32_t word = 0x2a000000; word < 0x2a200000; word += 0x1000) {
			const struct bw_span span = { { { word + wide, 0, 0, 1 } },
						      { { word + 0xfff, ~0U, ~0U, ~0U } } };
			const struct entry entry = entry_from_span(span, BW_IPV6);

			list_add(&feed, &entry, 0);
		}
		assert_int_equal(passes(&feed, NULL, &facts), wide);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_list_may_empty_halve_or_gain_a_sixteenth),
		cmocka_unit_test(a_feed_has_less_room_than_the_operators_own_file),
		cmocka_unit_test(a_feed_may_grow_as_feeds_do),
		cmocka_unit_test(growth_in_steps_adds_up_to_one_step),
		cmocka_unit_test(an_inverted_list_may_not_be_empty_or_lose_half_of_a_family),
		cmocka_unit_test(only_wide_holes_mark_a_list_of_unassigned_space),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
