// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/held_lists.h"

#include <stdlib.h>
#include <string.h>

struct held_list *held_lists_add(struct vec *lists, const struct held_list *list)
{
	struct held_list *added = vec_push(lists, struct held_list);

	*added = *list;
	added->settings = must(strdup(list->settings ?: ""));
	return added;
}

void held_lists_add_all(struct vec *lists, const struct vec *more)
{
	const struct held_list *list;

	vec_for_each(list, more)
		held_lists_add(lists, list);
}

void held_lists_add_under(struct vec *lists, const struct vec *more, const char *section)
{
	const struct held_list *list;

	vec_for_each(list, more)
		if (name_is_under(list->name, section))
			held_lists_add(lists, list);
}

struct held_list *held_lists_find(const struct vec *lists, const char *name)
{
	struct held_list *list;

	vec_for_each(list, lists)
		if (!strcmp(list->name, name))
			return list;
	return NULL;
}

void held_lists_remove(struct vec *lists, struct held_list *list)
{
	const struct held_list *end = (struct held_list *)lists->items + lists->count--;

	free(list->settings);
	memmove(list, list + 1, (end - list - 1) * sizeof(*list));
}

void held_lists_remove_under(struct vec *lists, const char *section)
{
	struct held_list *items = lists->items;

	for (size_t i = lists->count; i--;)
		if (name_is_under(items[i].name, section))
			held_lists_remove(lists, &items[i]);
}

void held_lists_free(struct vec *lists)
{
	struct held_list *list;

	vec_for_each(list, lists)
		free(list->settings);
	vec_free(lists);
}

bool name_is_under(const char *name, const char *section)
{
	const size_t length = strlen(section);

	return !strncmp(name, section, length) && (!name[length] || name[length] == '/');
}

const struct held_list *held_lists_find_under(const struct vec *lists, const char *section)
{
	const struct held_list *list;

	vec_for_each(list, lists)
		if (name_is_under(list->name, section) && !(list->flags & HELD_LEFT_OUT))
			return list;
	return NULL;
}

bool held_lists_have(const struct vec *lists, const char *section, uint32_t flags)
{
	const struct held_list *list;

	vec_for_each(list, lists)
		if ((list->flags & flags) == flags &&
		    (!section || name_is_under(list->name, section)))
			return true;
	return false;
}

uint64_t held_lists_digest(const struct vec *lists, const char *section)
{
	const struct held_list *list;
	uint64_t sum = 0;

	vec_for_each(list, lists)
		if (name_is_under(list->name, section))
			sum += list->digest;
	return sum;
}

bool held_is_same(const struct held_list *a, const struct held_list *b)
{
	if (!a || !b)
		return a == b;
	return a->digest == b->digest && !strcmp(a->name, b->name) &&
	       !((a->flags ^ b->flags) & HELD_LEFT_OUT) &&
	       !memcmp(&a->options, &b->options, sizeof(a->options));
}
