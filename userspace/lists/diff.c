// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/diff.h"

#include <stdlib.h>

#include "lists/slice.h"

/* An item without its line number. */
struct content {
	const char *bytes;
	uint32_t length;
	uint32_t index;
};

static int content_compare(const void *left, const void *right)
{
	const struct content *a = left, *b = right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->bytes, b->bytes, a->length);
}

static struct content *sorted_contents(const struct list *list, enum shape shape)
{
	const size_t count = list->items[shape].count;
	struct content *contents = must_calloc(count, sizeof(*contents));

	for (size_t i = 0; i < count; i++) {
		const struct slice bytes = list_item_bytes(list, shape, i);

		contents[i] = (struct content){ bytes.at, slice_length(bytes), i };
	}
	qsort(contents, count, sizeof(*contents), content_compare);
	return contents;
}

static void shape_difference(const struct list *list, const struct list *other, enum shape shape,
			     struct list *only)
{
	AUTO_FREE struct content *ours = sorted_contents(list, shape);
	AUTO_FREE struct content *theirs = sorted_contents(other, shape);
	const size_t their_count = other->items[shape].count;

	for (size_t i = 0, at = 0; i < list->items[shape].count; i++) {
		struct entry entry;

		while (at < their_count && content_compare(&theirs[at], &ours[i]) < 0)
			at++;
		if ((at < their_count && !content_compare(&theirs[at], &ours[i])) ||
		    (i && !content_compare(&ours[i - 1], &ours[i])))
			continue;
		if (shape == SHAPE_TEXT) {
			list_add_text(only, ours[i].bytes, ours[i].length, 0);
		} else {
			entry = list_entry(list, shape, ours[i].index, NULL);
			list_add(only, &entry, 0);
		}
	}
}

void list_difference(const struct list *list, const struct list *other, struct list *only)
{
	for (enum shape shape = 0; shape < SHAPES; shape++)
		shape_difference(list, other, shape, only);
}
