// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "limits/image.h"

#include "base/error.h"
#include "image/zones.h"

/* Limits share the zones of the lists, and may add some. */
static int give_zones(struct image *image, const struct vec *limits, struct error *error)
{
	const struct bw_view view = image_view(image);
	AUTO_ZONES struct zones zones = { 0 };
	struct limit *limit;

	zones_read(&zones, &view);
	vec_for_each(limit, limits) {
		const int zone = zones_intern(
			&zones, &(struct list_options){ .interfaces = limit->interfaces }, error);

		if (zone < 0)
			return -1;
		limit->zone = zone;
	}
	if (zones.interfaces.count == image_header(image)->zones.count)
		return 0;
	return zones_write(&zones, image, error);
}

int image_set_limits(struct image *image, struct vec *limits, struct error *error)
{
	uint32_t line;

	if (!limits->count)
		return 0;
	if (limits->count > BW_LIMITS_MAX)
		return error_fail(error,
				  TOO_MANY_LIMITS "; `bloomwall limit --remove` takes one away");
	if (give_zones(image, limits, error))
		return -1;
	line = image_append(image, limits->items, limits->count * sizeof(struct limit));
	image_end_page(image);
	image_header(image)->limits = (struct bw_extent){ line, limits->count };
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
