/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Comparing two versions of a list, entry by entry. */
#pragma once

#include "lists/list.h"

/* Adds to @only each distinct entry and text key of @list that @other lacks. */
void list_difference(const struct list *list, const struct list *other, struct list *only);
