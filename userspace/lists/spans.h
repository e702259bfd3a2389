/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A set of addresses of one family, as sorted spans that neither overlap nor touch. */
#pragma once

#include "lists/list.h"

/* Start from { .family = F }. To iterate, use vec_for_each() on @items. */
struct spans {
	struct vec items; /* struct bw_span */
	enum bw_family family;
};

/* Adding leaves the set unsorted: call spans_merge() before anything else. */
void spans_add(struct spans *set, const struct bw_span *span);
/* Adds the address entries of @list. Flow entries and text keys are left out. */
void spans_add_list(struct spans *set, const struct list *list);
void spans_merge(struct spans *set);

/* Adds each span to @list as an entry of @line. */
void spans_to_list(const struct spans *set, struct list *list, uint32_t line);

/* Each returns a new set. */
struct spans spans_subtract(const struct spans *set, const struct spans *removed);
struct spans spans_intersect(const struct spans *set, const struct bw_span *window);

bool spans_overlap(const struct spans *set, const struct bw_span *span);

/* The number of addresses. All of IPv6 counts as one less than it is, which fits. */
u128 spans_count(const struct spans *set);

struct count_text {
	char text[40];
};

/* The exact number of addresses, and of @others that are not in the set, in decimal. */
struct count_text spans_count_text(const struct spans *set, uint64_t others);

void spans_free(struct spans *set);
#define AUTO_SPANS __attribute__((cleanup(spans_free)))
