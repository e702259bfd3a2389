/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Comparing two versions of a list, entry by entry. What these add has no line. */
#pragma once

#include "lists/list.h"

/* A hash table of the items of one type, by their numbers from 1. The caller frees @slots. */
struct item_table {
	const struct list *list;
	enum item_type type;
	uint32_t *slots;
	size_t size;
	uint64_t seed; /* random, so that a feed cannot prepare collisions */
};

struct item_table item_table_new(const struct list *list, enum item_type type);
/* Adds item @index unless an equal one is there. Returns the number of the one that is now. */
uint32_t item_table_add(struct item_table *table, size_t index);

/* Adds item @index of @from to @list. */
void list_add_item(struct list *list, const struct list *from, enum item_type type, size_t index);

/* Adds to @only each distinct entry and text key of @list that @other lacks. */
void list_difference(const struct list *list, const struct list *other, struct list *only);

/* The same, but repeats count: each item of @other cancels just one of @list. */
void list_subtract(const struct list *list, const struct list *other, struct list *rest);
