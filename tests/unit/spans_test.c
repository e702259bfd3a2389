// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lists/census.h"
#include "lists/syntax.h"

#define UNIVERSE 4096

static struct spans spans_of_list(const struct list *list, enum bw_family family)
{
	struct spans set = { .family = family };

	spans_add_list(&set, list);
	spans_merge(&set);
	return set;
}

static unsigned short seed[3] = { 5 };

/* A few thousand neighbouring addresses, and which of them a list holds. */
struct sample {
	struct list list;
	bool holds[UNIVERSE];
};

static struct bw_span span_at(u128 base, size_t first, size_t last, enum bw_family family)
{
	return (struct bw_span){ addr_from_number(base + first, family),
				 addr_from_number(base + last, family) };
}

static void fill_sample(struct sample *sample, u128 base, enum bw_family family)
{
	for (long count = nrand48(seed) % 900; count; count--) {
		const size_t first = nrand48(seed) % UNIVERSE,
			     width = nrand48(seed) % 2 * (nrand48(seed) % 12);
		const size_t last = first + width < UNIVERSE ? first + width : UNIVERSE - 1;
		const struct entry entry =
			entry_from_span(span_at(base, first, last, family), family);

		list_add(&sample->list, &entry, 1);
		memset(sample->holds + first, true, last - first + 1);
	}
}

static void assert_set(const struct spans *set, u128 base, const bool *holds)
{
	size_t count = 0, runs = 0;

	for (size_t i = 0; i < UNIVERSE; i++) {
		const struct bw_span host = span_at(base, i, i, set->family);

		assert_int_equal(spans_overlap(set, &host), holds[i]);
		count += holds[i];
		runs += holds[i] && (!i || !holds[i - 1]);
	}
	assert_int_equal(set->items.count, runs);
	assert_int_equal(strtoul(spans_count_text(set, 0).text, NULL, 10), count);
}

static void compare_with_model(u128 base, enum bw_family family)
{
	const struct bw_span window = span_at(base, 1000, 3000, family);
	struct sample a = { 0 }, b = { 0 };
	AUTO_SPANS struct spans left = { 0 }, right = { 0 }, rest = { 0 }, inside = { 0 };

	fill_sample(&a, base, family);
	fill_sample(&b, base, family);
	left = spans_of_list(&a.list, family);
	right = spans_of_list(&b.list, family);
	rest = spans_subtract(&left, &right);
	inside = spans_intersect(&rest, &window);
	assert_set(&left, base, a.holds);
	assert_string_equal(census_take(&a.list).addresses[family].text,
			    spans_count_text(&left, 0).text);
	for (size_t i = 0; i < UNIVERSE; i++)
		a.holds[i] &= !b.holds[i];
	assert_set(&rest, base, a.holds);
	for (size_t i = 0; i < UNIVERSE; i++)
		a.holds[i] &= i >= 1000 && i <= 3000;
	assert_set(&inside, base, a.holds);
	list_free(&a.list);
	list_free(&b.list);
}

static void sets_equal_a_bitmap_at_both_ends_and_across_words(void **state)
{
	(void)state;
	for (unsigned int round = 0; round < 30; round++) {
		for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
			compare_with_model(0, family);
			compare_with_model(prefix_host_bits(0, family) - UNIVERSE + 1, family);
		}
		compare_with_model(((u128)1 << 96) - UNIVERSE / 2, BW_IPV6);
	}
}

/* @hosts addresses, and the entries that follow, up to a NULL. */
static struct list make_list(uint32_t hosts, const char *const *entries)
{
	struct list list = { .name = "feed" };
	struct entry entry;

	while (hosts--)
		list_add_host4(&list, 0xc6120000 + hosts, 1);
	for (; *entries; entries++) {
		assert_null(entry_parse(*entries, strlen(*entries), &entry, NULL));
		list_add(&list, &entry, 1);
	}
	return list;
}

static void all_of_ipv6_is_counted_exactly(void **state)
{
	struct list list =
		make_list(0, (const char *[]){ "::", "::1-7fff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
					       "8000::/1", NULL });
	AUTO_SPANS struct spans set = spans_of_list(&list, BW_IPV6);

	(void)state;
	assert_string_equal(spans_count_text(&set, 0).text,
			    "340282366920938463463374607431768211456");
	assert_string_equal(census_take(&list).addresses[BW_IPV6].text,
			    spans_count_text(&set, 0).text);
	list_free(&list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sets_equal_a_bitmap_at_both_ends_and_across_words),
		cmocka_unit_test(all_of_ipv6_is_counted_exactly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
