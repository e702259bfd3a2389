/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Merging overlapping prefixes and ranges into disjoint intervals that each have one class. */
#pragma once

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

/* Writes the trees and then all of @classes, to which nothing can be added afterwards. */
int ranges_write(struct ranges *ranges, struct classes *classes, struct image *image,
		 struct bw_ranges *written);

/* ranges_write() as @image's own ranges and last part, with the port rules in trees apart. */
int ranges_finish_image(struct ranges *ranges, struct classes *classes, struct image *image);

void ranges_free(struct ranges *ranges);
#define AUTO_RANGES __attribute__((cleanup(ranges_free)))
