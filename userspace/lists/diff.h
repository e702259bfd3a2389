/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Comparing two versions of a list, entry by entry. What these add has no line. */
#pragma once

#include "lists/list.h"

#define AUTO_LIST __attribute__((cleanup(list_free)))

/* Adds item @index of @from to @list. */
void list_add_item(struct list *list, const struct list *from, enum item_type type, size_t index);

/* Adds to @only each distinct entry and text key of @list that @other lacks. */
void list_difference(const struct list *list, const struct list *other, struct list *only);

/* The same, but repeats count: each item of @other cancels just one of @list. */
void list_subtract(const struct list *list, const struct list *other, struct list *rest);
