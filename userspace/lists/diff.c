// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/diff.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lists/slice.h"

#define PREFETCH_DISTANCE 16

void list_add_item(struct list *list, const struct list *from, enum item_type type, size_t index)
{
	const struct slice bytes = list_item_bytes(from, type, index);
	const uint32_t line = 0;
	char *item;

	if (type == ITEM_TEXT) {
		list_add_text(list, bytes.at, slice_length(bytes), line);
		return;
	}
	item = vec_extend(&list->items[type], 1, item_size(type));
	memcpy(mempcpy(item, &line, sizeof(line)), bytes.at, slice_length(bytes));
}

struct item_table item_table_new(const struct list *list, enum item_type type)
{
	const size_t size = 2 * list->items[type].count + 1;

	return (struct item_table){ list, type, must_calloc(size, sizeof(uint32_t)), size,
				    arc4random() };
}

static size_t home_slot(const struct item_table *table, struct slice item)
{
	return (u128)XXH3_64bits_withSeed(item.at, slice_length(item), table->seed) * table->size >>
	       64;
}

/* The slot of the item that equals item @index of @list, or the empty one where it belongs. */
static uint32_t *find_slot(const struct item_table *table, const struct list *list, size_t index)
{
	const enum item_type type = table->type;
	const struct slice item = list_item_bytes(list, type, index);
	size_t at = home_slot(table, item);

	if (index + PREFETCH_DISTANCE < list->items[type].count)
		__builtin_prefetch(
			table->slots +
			home_slot(table, list_item_bytes(list, type, index + PREFETCH_DISTANCE)));
	while (table->slots[at] &&
	       !slice_equal(item, list_item_bytes(table->list, type, table->slots[at] - 1)))
		at = at + 1 < table->size ? at + 1 : 0;
	return &table->slots[at];
}

uint32_t item_table_add(struct item_table *table, size_t index)
{
	uint32_t *slot = find_slot(table, table->list, index);

	*slot = *slot ?: index + 1;
	return *slot;
}

static void subtract_type(const struct list *list, const struct list *other, enum item_type type,
			  bool repeats_count, struct list *rest)
{
	struct item_table ours = item_table_new(list, type), theirs = item_table_new(other, type);
	AUTO_FREE uint32_t *counts = must_calloc(other->items[type].count + 1, sizeof(*counts));

	for (size_t i = 0; list->items[type].count && i < other->items[type].count; i++)
		counts[item_table_add(&theirs, i)]++;
	for (size_t i = 0; i < list->items[type].count; i++) {
		uint32_t *count = &counts[*find_slot(&theirs, list, i)];

		if (*count)
			*count -= repeats_count;
		else if (repeats_count || item_table_add(&ours, i) > i)
			list_add_item(rest, list, type, i);
	}
	free(ours.slots);
	free(theirs.slots);
}

void list_difference(const struct list *list, const struct list *other, struct list *only)
{
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		subtract_type(list, other, type, false, only);
}

void list_subtract(const struct list *list, const struct list *other, struct list *rest)
{
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		subtract_type(list, other, type, true, rest);
}
