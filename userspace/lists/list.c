// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/list.h"

#include <stdlib.h>

#include "lists/slice.h"

size_t item_size(enum item_type type)
{
	static const size_t sizes[ITEM_TYPES] = {
		[ITEM_HOST4] = sizeof(struct item_host4),
		[ITEM_HOST6] = sizeof(struct item_host6),
		[ITEM_TUPLE4] = sizeof(struct item_tuple),
		[ITEM_TUPLE6] = sizeof(struct item_tuple),
		[ITEM_TEXT] = sizeof(struct item_text),
		[ITEM_RANGE4] = sizeof(struct item_range4),
		[ITEM_OTHER] = sizeof(struct item_other),
	};

	return sizes[type];
}

/* Member by member: a compound literal of this size is built on the stack first. */
static void add_tuple(struct list *list, const struct entry *entry, uint32_t line)
{
	struct item_tuple *item =
		vec_push(&list->items[ITEM_TUPLE4 + entry->family], struct item_tuple);

	item->line = line;
	item->reserved = 0;
	item->flow = entry_to_flow(entry);
}

static void add_other(struct list *list, const struct entry *entry, uint32_t line)
{
	struct item_other *item = vec_push(&list->items[ITEM_OTHER], struct item_other);

	item->line = line;
	item->entry = *entry;
}

void list_add(struct list *list, const struct entry *entry, uint32_t line)
{
	const struct bw_span *src = &entry->src;
	const bool key = entry_is_key(entry), address = !entry->scope.protocol;

	if (address && entry->family == BW_IPV4)
		list_add_ipv4(list, src->first.word[0], src->last.word[0], line);
	else if (address && key)
		*vec_push(&list->items[ITEM_HOST6], struct item_host6) =
			(struct item_host6){ line, src->first };
	else if (key)
		add_tuple(list, entry, line);
	else
		add_other(list, entry, line);
}

void list_add_text(struct list *list, const char *text, uint32_t length, uint32_t line)
{
	*vec_push(&list->items[ITEM_TEXT], struct item_text) =
		(struct item_text){ line, length, list->text.count };
	vec_append(&list->text, text, length, 1);
}

static struct entry entry_from_ipv4(uint32_t first, uint32_t last)
{
	return entry_from_span((struct bw_span){ { { first } }, { { last } } }, BW_IPV4);
}

struct entry list_entry(const struct list *list, enum item_type type, size_t index, uint32_t *line)
{
	const void *item = (const char *)list->items[type].items + index * item_size(type);
	const struct item_range4 *range4 = item;
	const struct item_host4 *host4 = item;
	const struct item_host6 *host6 = item;

	if (line)
		*line = *(const uint32_t *)item;
	switch (type) {
	case ITEM_HOST4:
		return entry_from_ipv4(host4->addr, host4->addr);
	case ITEM_HOST6:
		return entry_from_span((struct bw_span){ host6->addr, host6->addr }, BW_IPV6);
	case ITEM_RANGE4:
		return entry_from_ipv4(range4->first, range4->last);
	case ITEM_OTHER:
		return ((const struct item_other *)item)->entry;
	default:
		return entry_from_flow(&((const struct item_tuple *)item)->flow);
	}
}

struct slice list_item_bytes(const struct list *list, enum item_type type, size_t index)
{
	const size_t size = item_size(type);
	const void *item = (const char *)list->items[type].items + index * size;
	const struct item_text *key = item;
	const char *text = list->text.items;

	if (type != ITEM_TEXT)
		return (struct slice){ (const char *)item + sizeof(key->line),
				       (const char *)item + size };
	/* A list that comes from the disk may be damaged. */
	if (key->offset > list->text.count || key->length > list->text.count - key->offset)
		return (struct slice){ text, text };
	return (struct slice){ text + key->offset, text + key->offset + key->length };
}

bool list_next(const struct list *list, struct list_cursor *cursor)
{
	for (; cursor->type < ITEM_TYPES; cursor->type++, cursor->index = 0) {
		if (cursor->type != ITEM_TEXT && cursor->index < list->items[cursor->type].count) {
			cursor->entry =
				list_entry(list, cursor->type, cursor->index++, &cursor->line);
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

	vec_for_each(key, &from->items[ITEM_TEXT])
		key->offset += list->text.count;
	vec_take(&list->text, &from->text, 1);
	vec_take(&list->remarks, &from->remarks, 1);
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		vec_take(&list->items[type], &from->items[type], item_size(type));
}

uint64_t list_count(const struct list *list)
{
	uint64_t count = 0;

	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		count += list->items[type].count;
	return count;
}

void list_free(struct list *list)
{
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		vec_free(&list->items[type]);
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
