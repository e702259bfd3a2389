// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/limiter.h"

#include "kernel/counts.h"
#include "limits/image.h"

int limiter_open(const struct instance *instance, struct mapped *map, struct error *error)
{
	return mapped_open_published(instance, BW_LIMITER_NAME, map, error);
}

static int create_successor(const struct instance *instance, const struct vec *limits,
			    const struct limiter *old, struct mapped *map, struct error *error)
{
	AUTO_FREE struct counts *counts = must_calloc(1, sizeof(*counts));

	if (counts_read(instance, counts, error) ||
	    mapped_create_named(map, BW_LIMITER_NAME, limiter_bytes(limits), error))
		return -1;
	limiter_start((struct limiter *)map->base, limits,
		      (struct limiter_past){ old, limiter_kernel_tick(), counts->of });
	return 0;
}

int limiter_open_for(const struct instance *instance, const struct bw_view *image,
		     struct mapped *map, struct error *error)
{
	const struct vec limits = view_limits(image);
	AUTO_MAPPED struct mapped old = { 0 };

	*map = (struct mapped){ 0 };
	if (!limits.count)
		return 0;
	if (limiter_open(instance, &old, error))
		return -1;
	if (!limiter_is_for((struct limiter *)old.base, &limits))
		return create_successor(instance, &limits, (struct limiter *)old.base, map, error);
	*map = old;
	old = (struct mapped){ 0 };
	return 0;
}
