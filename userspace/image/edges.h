/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * All that a filter blocks by address. The lookup's answer can change only at an edge, where an
 * entry or a local block starts or has just ended. So it is asked once for each edge.
 */
#pragma once

#include "filter/lookup.h"
#include "lists/spans.h"

/* All zero is empty. */
struct edges {
	struct vec of[BW_FAMILIES]; /* struct bw_addr */
};

void edges_add(struct edges *edges, const struct bw_span *span, enum bw_family family);

/* False, and nothing is added, if @entry is about more than an address. */
bool edges_add_entry(struct edges *edges, const struct entry *entry);

/* Fills @blocked, for its family. @edges has those of everything in @filter. */
void edges_find_blocked(struct edges *edges, const struct bw_filter *filter, struct spans *blocked);

void edges_free(struct edges *edges);
#define AUTO_EDGES __attribute__((cleanup(edges_free)))
