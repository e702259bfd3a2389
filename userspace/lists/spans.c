// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/spans.h"

#include <stdlib.h>

#include "base/sort.h"

#define RADIX_SORT_MIN 256

void spans_add(struct spans *set, const struct bw_span *span)
{
	*vec_push(&set->items, struct bw_span) = *span;
}

void spans_add_list(struct spans *set, const struct list *list)
{
	const enum item_type types[][2] = {
		[BW_IPV4] = { ITEM_HOST4, ITEM_RANGE4 },
		[BW_IPV6] = { ITEM_HOST6, ITEM_OTHER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types[0]); i++) {
		const enum item_type type = types[set->family][i];

		for (size_t index = 0; index < list->items[type].count; index++) {
			const struct entry entry = list_entry(list, type, index, NULL);

			if (!entry.scope.protocol)
				spans_add(set, &entry.src);
		}
	}
}

static int compare_spans(const void *left, const void *right)
{
	const struct bw_span *a = left, *b = right;

	if (!bw_addr_equal(&a->first, &b->first))
		return bw_addr_less(&a->first, &b->first) ? -1 : 1;
	return bw_addr_less(&b->last, &a->last) - bw_addr_less(&a->last, &b->last);
}

/* Sorts spans that agree in the words before @word: by that word, then each run by the next. */
static void sort_spans(struct bw_span *spans, size_t count, unsigned int word)
{
	AUTO_VEC struct vec sorted = { 0 };

	if (count < RADIX_SORT_MIN || word == ARRAY_SIZE(spans->first.word)) {
		qsort(spans, count, sizeof(*spans), compare_spans);
		return;
	}
	vec_append(&sorted, spans, count, sizeof(*spans));
	sort_by_word(&sorted, sizeof(*spans), word * sizeof(uint32_t));
	memcpy(spans, sorted.items, count * sizeof(*spans));
	vec_free(&sorted);
	for (size_t start = 0, end = 1; start < count; start = end++) {
		while (end < count && spans[end].first.word[word] == spans[start].first.word[word])
			end++;
		if (end - start > 1)
			sort_spans(spans + start, end - start, word + 1);
	}
}

static struct bw_addr addr_plus(const struct bw_addr *addr, int step, enum bw_family family)
{
	return addr_from_number(addr_number(addr, family) + step, family);
}

void spans_merge(struct spans *set)
{
	struct bw_span *spans = set->items.items, *open = spans;

	if (!set->items.count)
		return;
	sort_spans(spans, set->items.count, 0);
	for (const struct bw_span *next = spans + 1; next < spans + set->items.count; next++) {
		const struct bw_addr after = addr_plus(&open->last, 1, set->family);

		if (bw_addr_less(&open->last, &next->first) && !bw_addr_equal(&after, &next->first))
			*++open = *next;
		else if (bw_addr_less(&open->last, &next->last))
			open->last = next->last;
	}
	set->items.count = open + 1 - spans;
}

void spans_to_list(const struct spans *set, struct list *list, uint32_t line)
{
	const struct bw_span *span;

	vec_for_each(span, &set->items) {
		const struct entry entry = entry_from_span(*span, set->family);

		list_add(list, &entry, line);
	}
}

struct spans spans_subtract(const struct spans *set, const struct spans *removed)
{
	const struct bw_span *span, *holes = removed->items.items;
	struct spans result = { .family = set->family };
	size_t next = 0;

	vec_for_each(span, &set->items) {
		struct bw_span rest = *span;
		bool left = true;

		for (; next < removed->items.count; next++) {
			const struct bw_span *hole = &holes[next];

			if (bw_addr_less(&rest.last, &hole->first))
				break;
			if (bw_addr_less(&hole->last, &rest.first))
				continue;
			if (bw_addr_less(&rest.first, &hole->first))
				spans_add(&result,
					  &(struct bw_span){ rest.first, addr_plus(&hole->first, -1,
										   set->family) });
			left = bw_addr_less(&hole->last, &rest.last);
			if (!left)
				break;
			rest.first = addr_plus(&hole->last, 1, set->family);
		}
		if (left)
			spans_add(&result, &rest);
	}
	return result;
}

/* The index of the first span that ends at or after @addr, or the number of spans. */
static size_t spans_search(const struct spans *set, const struct bw_addr *addr)
{
	const struct bw_span *spans = set->items.items;
	size_t low = 0, high = set->items.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (bw_addr_less(&spans[middle].last, addr))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool spans_overlap(const struct spans *set, const struct bw_span *span)
{
	const size_t index = spans_search(set, &span->first);

	return index < set->items.count &&
	       span_overlaps((const struct bw_span *)set->items.items + index, span);
}

struct spans spans_intersect(const struct spans *set, const struct bw_span *window)
{
	const struct bw_span *spans = set->items.items;
	struct spans result = { .family = set->family };

	for (size_t i = spans_search(set, &window->first);
	     i < set->items.count && span_overlaps(&spans[i], window); i++) {
		struct bw_span part = spans[i];

		if (bw_addr_less(&part.first, &window->first))
			part.first = window->first;
		if (bw_addr_less(&window->last, &part.last))
			part.last = window->last;
		spans_add(&result, &part);
	}
	return result;
}

static bool is_all_of_ipv6(const struct spans *set)
{
	return set->family == BW_IPV6 && set->items.count == 1 &&
	       !span_prefix_length(set->items.items, BW_IPV6);
}

u128 spans_count(const struct spans *set)
{
	const struct bw_span *span;
	u128 count = 0;

	vec_for_each(span, &set->items)
		count += span_width(span, set->family) + 1;
	return count - is_all_of_ipv6(set);
}

static struct count_text count_format(u128 count)
{
	struct count_text result = { { 0 } };
	size_t digits = 1;

	for (u128 rest = count; rest >= 10; rest /= 10)
		digits++;
	for (; digits; count /= 10)
		result.text[--digits] = (char)('0' + count % 10);
	return result;
}

struct count_text spans_count_text(const struct spans *set, uint64_t others)
{
	const u128 count = spans_count(set) + others;

	if (is_all_of_ipv6(set) || count < others)
		return (struct count_text){ "340282366920938463463374607431768211456" };
	return count_format(count);
}

void spans_free(struct spans *set)
{
	vec_free(&set->items);
}
