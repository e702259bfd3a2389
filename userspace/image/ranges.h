/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Merging overlapping prefixes and ranges into disjoint intervals that each have one class. */
#pragma once

#include "base/error.h"
#include "image/classes.h"
#include "lists/entry.h"

/* All zero is empty. */
struct ranges {
	struct vec edges[BW_FAMILIES];
};

void ranges_add(struct ranges *ranges, const struct bw_span *span, enum bw_family family,
		uint32_t class);

/* Adds @entry for each of its families, held by @rule with the entry's scope. */
void ranges_add_entry(struct ranges *ranges, struct classes *classes, const struct entry *entry,
		      struct bw_rule rule);

/* Sets the bits of @scoped's ports for @ranges, whose rules all name a protocol. */
void ranges_mark_ports(const struct ranges *ranges, const struct classes *classes,
		       struct bw_scoped *scoped);

/* Leaves @ranges empty. @trees must lie outside @image, which may move. Returns 0 or -1. */
int ranges_write_trees(struct ranges *ranges, struct classes *classes, struct image *image,
		       struct bw_tree trees[BW_FAMILIES], struct error *error);

void ranges_free(struct ranges *ranges);
#define AUTO_RANGES __attribute__((cleanup(ranges_free)))
