/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A list's items in groups by a hash of their source, so that a search reads only a few. This takes
 * one pass where a sort takes several, and each load waits for it.
 */
#pragma once

#include "lists/list.h"

#define GROUPS_MAX 512

/* Of one type. Group n is the items from @start[n] up to @start[n + 1]. */
struct groups {
	uint32_t start[GROUPS_MAX + 1];
};

/* How many groups this many items make. The rest of a struct groups is unused. */
uint32_t groups_count(size_t items);

/* Returns a copy of the items of @type in the order of their groups. The caller frees it. */
void *groups_make(const struct list *list, enum item_type type, struct groups *groups);

/* A range that is too wide for any other group is in this one. */
#define GROUP_OF_WIDE_RANGES 0

/* Among @items items, the group of those that hold the source of @flow, or that are @text. */
uint32_t group_of_source(size_t items, enum item_type type, const struct bw_flow *flow);
uint32_t group_of_text(size_t items, const char *text, size_t length);
