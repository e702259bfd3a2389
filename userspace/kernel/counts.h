/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading the XDP program's counters, and giving each list one. */
#pragma once

#include "base/error.h"
#include "kernel/instance.h"

/* Summed over the CPUs. */
struct counts {
	struct bw_count of[BW_COUNTERS];
};

int counts_read(const struct instance *instance, struct counts *counts, struct error *error);

/* What list @list of @image has dropped, or would have if it only counts. */
struct bw_count counts_of_list(const struct counts *counts, const struct bw_view *image,
			       uint32_t list);

/* Of all lists or limits that were ever loaded: those that drop, or those that only count. */
struct bw_count counts_of_all_lists(const struct counts *counts, bool count_only);
struct bw_count counts_of_all_limits(const struct counts *counts, bool count_only);

/* A list of @image that @old has too keeps its counter. The others start from zero. */
void counts_assign(const struct counts *counts, union bw_line *image, const struct bw_view *old);

static inline struct bw_count count_sum(struct bw_count a, struct bw_count b)
{
	return (struct bw_count){ a.packets + b.packets, a.bytes + b.bytes };
}
