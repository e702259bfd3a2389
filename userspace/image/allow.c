// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/allow.h"

#include "image/ranges.h"

void allowances_add(struct allowances *set, const struct allowance *allowance, const char *source)
{
	struct allowance *added = vec_push(&set->items, struct allowance);
	const size_t size = strlen(source) + 1;

	*added = *allowance;
	if (set->items.count > 1 && !strcmp(allowance_source(set, added - 1), source)) {
		added->source = added[-1].source;
		return;
	}
	added->source = set->sources.count;
	memcpy(vec_extend(&set->sources, size, 1), source, size);
}

void allowances_read(struct allowances *set, const struct bw_view *view, enum bw_allowance kind)
{
	const struct bw_header *header = bw_view_header(view);
	const struct allowance *items =
		header ? view_extent(view, header->allowances, sizeof(*items)) : NULL;
	const char *sources = items ? view_extent(view, header->allowance_sources, 1) : NULL;

	for (uint32_t i = 0; sources && i < header->allowances.count; i++)
		if (items[i].kind == kind && items[i].source < header->allowance_sources.count)
			allowances_add(set, &items[i], sources + items[i].source);
}

const struct allowance *allowances_inside(const struct allowances *set, const struct entry *entry)
{
	const struct allowance *allowance;

	vec_for_each(allowance, &set->items)
		if (entry_has_family(entry, allowance->entry.family) &&
		    span_covers(&entry->src, &allowance->entry.src))
			return allowance;
	return NULL;
}

void allowances_free(struct allowances *set)
{
	vec_free(&set->items);
	vec_free(&set->sources);
}

static struct bw_extent append(struct image *image, const struct vec *vec, size_t size)
{
	return (struct bw_extent){ image_append(image, vec->items, vec->count * size), vec->count };
}

int image_set_allowances(struct image *image, const struct allowances *set)
{
	AUTO_CLASSES struct classes classes = { .plain = BW_ALLOW_SPARED };
	AUTO_RANGES struct ranges ranges = { 0 };
	const struct allowance *allowance;
	struct bw_extent items, sources;
	struct bw_header *header;
	struct bw_ranges allow;

	vec_for_each(allowance, &set->items)
		ranges_add_entry(&ranges, &classes, &allowance->entry,
				 (struct bw_rule){ .list = allowance->kind, .allows = true });
	image->lines.count = image_header(image)->portable_lines;
	if (ranges_write(&ranges, &classes, image, &allow))
		return -1;
	items = append(image, &set->items, sizeof(*allowance));
	sources = append(image, &set->sources, 1);
	image_end_page(image);
	header = image_header(image);
	header->allow = allow;
	header->allowances = items;
	header->allowance_sources = sources;
	return 0;
}
