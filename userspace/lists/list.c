// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/list.h"

#include <stdlib.h>

#include "lists/slice.h"

size_t shape_size(enum shape shape)
{
	static const size_t sizes[SHAPES] = {
		[SHAPE_HOST4] = sizeof(struct item_host4),
		[SHAPE_HOST6] = sizeof(struct item_host6),
		[SHAPE_TUPLE4] = sizeof(struct item_tuple),
		[SHAPE_TUPLE6] = sizeof(struct item_tuple),
		[SHAPE_TEXT] = sizeof(struct item_text),
		[SHAPE_RANGE4] = sizeof(struct item_range4),
		[SHAPE_OTHER] = sizeof(struct item_other),
	};

	return sizes[shape];
}

/* Member by member: a compound literal of this size is built on the stack first. */
static void add_tuple(struct list *list, const struct entry *entry, uint32_t line)
{
	struct item_tuple *item =
		vec_push(&list->items[SHAPE_TUPLE4 + entry->family], struct item_tuple);

	item->line = line;
	item->reserved = 0;
	item->flow = entry_to_flow(entry);
}

static void add_other(struct list *list, const struct entry *entry, uint32_t line)
{
	struct item_other *item = vec_push(&list->items[SHAPE_OTHER], struct item_other);

	item->line = line;
	item->entry = *entry;
}

void list_add(struct list *list, const struct entry *entry, uint32_t line)
{
	const struct bw_span *src = &entry->src;
	const bool key = entry_is_key(entry), address = !entry->scope.protocol;

	if (address && key && entry->family == BW_IPV4)
		list_add_host4(list, src->first.word[0], line);
	else if (address && key)
		*vec_push(&list->items[SHAPE_HOST6], struct item_host6) =
			(struct item_host6){ line, src->first };
	else if (key)
		add_tuple(list, entry, line);
	else if (address && entry->family == BW_IPV4)
		*vec_push(&list->items[SHAPE_RANGE4], struct item_range4) =
			(struct item_range4){ line, src->first.word[0], src->last.word[0] };
	else
		add_other(list, entry, line);
}

void list_add_text(struct list *list, const char *text, uint32_t length, uint32_t line)
{
	*vec_push(&list->items[SHAPE_TEXT], struct item_text) =
		(struct item_text){ line, length, list->text.count };
	vec_append(&list->text, text, length, 1);
}

static struct entry entry_from_ipv4(uint32_t first, uint32_t last)
{
	return entry_from_span((struct bw_span){ { { first } }, { { last } } }, BW_IPV4);
}

struct entry list_entry(const struct list *list, enum shape shape, size_t index, uint32_t *line)
{
	const void *item = (const char *)list->items[shape].items + index * shape_size(shape);
	const struct item_range4 *range4 = item;
	const struct item_host4 *host4 = item;
	const struct item_host6 *host6 = item;

	if (line)
		*line = *(const uint32_t *)item;
	switch (shape) {
	case SHAPE_HOST4:
		return entry_from_ipv4(host4->addr, host4->addr);
	case SHAPE_HOST6:
		return entry_from_span((struct bw_span){ host6->addr, host6->addr }, BW_IPV6);
	case SHAPE_RANGE4:
		return entry_from_ipv4(range4->first, range4->last);
	case SHAPE_OTHER:
		return ((const struct item_other *)item)->entry;
	default:
		return entry_from_flow(&((const struct item_tuple *)item)->flow);
	}
}

struct slice list_item_bytes(const struct list *list, enum shape shape, size_t index)
{
	const size_t size = shape_size(shape);
	const void *item = (const char *)list->items[shape].items + index * size;
	const struct item_text *key = item;
	const char *text = list->text.items;

	if (shape != SHAPE_TEXT)
		return (struct slice){ (const char *)item + sizeof(key->line),
				       (const char *)item + size };
	/* A list that comes from the disk may be damaged. */
	if (key->offset > list->text.count || key->length > list->text.count - key->offset)
		return (struct slice){ text, text };
	return (struct slice){ text + key->offset, text + key->offset + key->length };
}

bool list_next(const struct list *list, struct list_cursor *cursor)
{
	for (; cursor->shape < SHAPES; cursor->shape++, cursor->index = 0) {
		if (cursor->shape != SHAPE_TEXT &&
		    cursor->index < list->items[cursor->shape].count) {
			cursor->entry =
				list_entry(list, cursor->shape, cursor->index++, &cursor->line);
			return true;
		}
	}
	return false;
}

static void vec_take(struct vec *vec, struct vec *from, size_t size)
{
	if (!vec->items) {
		*vec = *from;
		from->items = NULL;
	} else {
		vec_append(vec, from->items, from->count, size);
	}
	vec_free(from);
}

void list_take(struct list *list, struct list *from)
{
	struct item_text *key;

	vec_for_each(key, &from->items[SHAPE_TEXT])
		key->offset += list->text.count;
	vec_take(&list->text, &from->text, 1);
	vec_take(&list->remarks, &from->remarks, 1);
	for (enum shape shape = 0; shape < SHAPES; shape++)
		vec_take(&list->items[shape], &from->items[shape], shape_size(shape));
}

uint64_t list_count(const struct list *list)
{
	uint64_t count = 0;

	for (enum shape shape = 0; shape < SHAPES; shape++)
		count += list->items[shape].count;
	return count;
}

void list_free(struct list *list)
{
	for (enum shape shape = 0; shape < SHAPES; shape++)
		vec_free(&list->items[shape]);
	vec_free(&list->text);
	vec_free(&list->remarks);
	free(list->path);
	list->path = NULL;
}

void lists_free(struct vec *lists)
{
	struct list *list;

	vec_for_each(list, lists)
		list_free(list);
	vec_free(lists);
}

struct list *lists_find(const struct vec *lists, const char *name)
{
	struct list *list;

	vec_for_each(list, lists)
		if (!strcmp(list->name, name))
			return list;
	return NULL;
}
