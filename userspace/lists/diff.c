// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/diff.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lists/slice.h"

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

/* A hash table that counts the items of one type. */
struct tally {
	struct counted {
		const char *bytes; /* NULL if the slot is free */
		uint32_t length;
		uint32_t count;
	} * slots;
	uint64_t size;
	uint64_t seed; /* random, so that a feed cannot prepare collisions */
};

static uint32_t *count_of(const struct tally *tally, struct slice item)
{
	const uint32_t length = slice_length(item);
	uint64_t at = (u128)XXH3_64bits_withSeed(item.at, length, tally->seed) * tally->size >> 64;

	for (;; at = at + 1 == tally->size ? 0 : at + 1) {
		struct counted *slot = &tally->slots[at];

		if (!slot->bytes)
			*slot = (struct counted){ item.at, length, 0 };
		if (slot->length == length && !memcmp(slot->bytes, item.at, length))
			return &slot->count;
	}
}

static void subtract_type(const struct list *list, const struct list *other, enum item_type type,
			  bool repeats_count, struct list *rest)
{
	const size_t ours = list->items[type].count, theirs = other->items[type].count;
	struct tally tally = { .size = (ours + theirs) * 5 / 4 + 1, .seed = arc4random() };

	if (!ours)
		return;
	tally.slots = must_calloc(tally.size, sizeof(*tally.slots));
	for (size_t i = 0; i < theirs; i++)
		++*count_of(&tally, list_item_bytes(other, type, i));
	for (size_t i = 0; i < ours; i++) {
		uint32_t *count = count_of(&tally, list_item_bytes(list, type, i));

		if (!*count)
			list_add_item(rest, list, type, i);
		if (!repeats_count)
			*count = 1;
		else if (*count)
			--*count;
	}
	free(tally.slots);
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
