// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Generations in memory. record.c has their form on disk. */
#include "generations/generation.h"

#include <stdlib.h>

#include "config/text.h"

void generation_copy(struct generation *to, const struct generation *from)
{
	generation_free(to);
	*to = (struct generation){ .number = from->number,
				   .parent = from->parent,
				   .by_hand = from->by_hand,
				   .approx = from->approx,
				   .filter_file = from->filter_file };
	/* The text has parsed once already. */
	config_from_text(&to->config, from->config.text, &(struct error){ 0 });
	held_lists_add_all(&to->lists, &from->lists);
	held_lists_add_all(&to->displaced, &from->displaced);
	vec_append(&to->limits_by_hand, from->limits_by_hand.items, from->limits_by_hand.count,
		   sizeof(struct limit));
}

struct vec generation_limits(const struct generation *generation)
{
	const struct limit *limit;
	struct vec limits = { 0 };

	vec_for_each(limit, &generation->config.limits)
		limits_put(&limits, limit);
	vec_for_each(limit, &generation->limits_by_hand) {
		if (limit_is_removal(limit))
			limits_remove(&limits, limit->name);
		else
			limits_put(&limits, limit);
	}
	limits_sort(&limits);
	return limits;
}

typedef bool held_test(const struct held_list *list);

static const struct held_list *next_that(held_test *passes, const struct vec *lists, size_t *index)
{
	const struct held_list *items = lists->items;

	while (*index < lists->count)
		if (passes(&items[(*index)++]))
			return &items[*index - 1];
	return NULL;
}

static bool are_same(held_test *counts, const struct vec *a, const struct vec *b)
{
	for (size_t i = 0, j = 0;;) {
		const struct held_list *left = next_that(counts, a, &i);

		if (!held_is_same(left, next_that(counts, b, &j)))
			return false;
		if (!left)
			return true;
	}
}

bool generation_same_lists(const struct generation *a, const struct generation *b)
{
	AUTO_VEC struct vec left = generation_limits(a), right = generation_limits(b);

	return a->filter_file == b->filter_file && a->approx.rate == b->approx.rate &&
	       a->approx.bits == b->approx.bits && a->approx.hashes == b->approx.hashes &&
	       limits_equal(&left, &right) && are_same(held_is_in_image, &a->lists, &b->lists);
}

bool generation_same_allowlist(const struct generation *a, const struct generation *b)
{
	return are_same(held_allows, &a->lists, &b->lists);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct held_list *)left)->name,
		      ((const struct held_list *)right)->name);
}

void generation_sort(struct generation *generation)
{
	struct held_list *list, *end = generation->lists.items;
	AUTO_VEC struct vec others = { 0 };

	vec_for_each(list, &generation->lists) {
		if (held_is_in_image(list))
			*end++ = *list;
		else
			*vec_push(&others, struct held_list) = *list;
	}
	if (!others.count)
		return;
	qsort(others.items, others.count, sizeof(*list), compare_names);
	memcpy(end, others.items, others.count * sizeof(*list));
}

bool generation_is_allowlist(const struct generation *generation, const char *name)
{
	const struct held_list *list = held_lists_find(&generation->lists, name);

	return list && list->options.allowlist;
}

bool generation_names(const struct generation *generation, uint64_t digest)
{
	const struct vec *const kinds[] = { &generation->lists, &generation->displaced };
	const struct held_list *list;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		vec_for_each(list, kinds[i])
			if (list->digest == digest)
				return true;
	return generation->filter_file == digest;
}

void generation_free(struct generation *generation)
{
	free(generation->command);
	free(generation->user);
	config_free(&generation->config);
	held_lists_free(&generation->lists);
	held_lists_free(&generation->displaced);
	vec_free(&generation->limits_by_hand);
	*generation = (struct generation){ 0 };
}
