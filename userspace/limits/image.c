// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "limits/image.h"

#include <stdlib.h>

#include "image/zones.h"

static unsigned int rank(const struct limit *limit)
{
	return limit->per.sharers * 2 + !limit->ban;
}

/* What a source's own limit or ban drops must not draw on a budget that it shares with others. */
static int by_sharers(const void *left, const void *right)
{
	const struct limit *a = left, *b = right;

	if (rank(a) != rank(b))
		return rank(a) < rank(b) ? -1 : 1;
	return strcmp(a->name, b->name);
}

/* Limits share the zones of the lists, and may add some. */
static int give_zones(struct image *image, const struct vec *limits)
{
	const struct bw_view view = image_view(image);
	AUTO_ZONES struct zones zones = { 0 };
	struct limit *limit;

	zones_read(&zones, &view);
	vec_for_each(limit, limits) {
		const int zone = zones_intern(
			&zones, &(struct list_options){ .interfaces = limit->interfaces });

		if (zone < 0)
			return -1;
		limit->zone = zone;
	}
	if (zones.interfaces.count == image_header(image)->zones.count)
		return 0;
	return zones_write(&zones, image);
}

int image_set_limits(struct image *image, const struct vec *limits)
{
	AUTO_VEC struct vec sorted = { 0 };
	uint32_t line;

	if (!limits->count)
		return 0;
	vec_append(&sorted, limits->items, limits->count, sizeof(struct limit));
	qsort(sorted.items, sorted.count, sizeof(struct limit), by_sharers);
	if (give_zones(image, &sorted))
		return -1;
	line = image_append(image, sorted.items, sorted.count * sizeof(struct limit));
	image_end_page(image);
	image_header(image)->limits = (struct bw_extent){ line, sorted.count };
	image_header(image)->portable_lines = image->lines.count;
	return 0;
}

struct vec view_limits(const struct bw_view *image)
{
	const struct bw_header *header = bw_view_header(image);
	const void *limits =
		header ? view_extent(image, header->limits, sizeof(struct limit)) : NULL;

	return (struct vec){ (void *)limits, limits ? header->limits.count : 0, 0 };
}
