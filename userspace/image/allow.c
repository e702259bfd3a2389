// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/allow.h"

#include <sys/param.h>

#include "image/lookup.h"
#include "image/ranges.h"

/* How many allowed addresses a load looks up, to spare each listed packet one lookup. */
#define PROBES_MAX 20000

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

static bool may_be_listed(const struct bw_view *view, const struct entry *entry, uint64_t *probes)
{
	const enum bw_family family = entry->family;
	const u128 first = addr_number(&entry->src.first, family);
	const u128 width = addr_number(&entry->src.last, family) - first;

	if (width >= *probes)
		return true;
	*probes -= width + 1;
	for (u128 offset = 0; offset <= width; offset++) {
		const struct bw_flow flow = { .src = addr_from_number(first + offset, family),
					      .family = family };
		const struct bw_evidence evidence =
			filter_gather(&(struct bw_filter){ .slot[BW_SLOT_LISTS] = *view }, &flow);

		if (bw_evidence_any(&evidence))
			return true;
	}
	return false;
}

/* The first words of some addresses, from @first to @last. */
struct stretch {
	int64_t first;
	int64_t last;
};

/* Returns the new count. Past BW_BANDS_MAX, the two stretches that are nearest are merged. */
static size_t stretches_add(struct stretch *all, size_t count, const struct bw_span *span)
{
	size_t at = count++, nearest = 1;

	for (; at && all[at - 1].first > span->first.word[0]; at--)
		all[at] = all[at - 1];
	all[at] = (struct stretch){ span->first.word[0], span->last.word[0] };
	if (count <= BW_BANDS_MAX)
		return count;
	for (at = 2; at < count; at++)
		if (all[at].first - all[at - 1].last < all[nearest].first - all[nearest - 1].last)
			nearest = at;
	all[nearest - 1].last = MAX(all[nearest - 1].last, all[nearest].last);
	memmove(all + nearest, all + nearest + 1, (--count - nearest) * sizeof(*all));
	return count;
}

/* Where allowances overlap lists. With tuples or port rules, every allowance is taken to. */
static struct bw_bands find_overruled(const struct image *image, const struct allowances *set,
				      enum bw_family family)
{
	const struct bw_view view = image_view(image);
	const struct bw_header *header = image_header(image);
	const bool has_flows = header->table[BW_TUPLE4 + family].line ||
			       bw_has_port_rules(header) ||
			       header->approx.kinds & 1U << (BW_TUPLE4 + family);
	struct stretch meetings[BW_BANDS_MAX + 1] = { 0 };
	const struct allowance *allowance;
	struct bw_bands bands = { 0 };
	uint64_t probes = PROBES_MAX;
	size_t count = 0;

	vec_for_each(allowance, &set->items) {
		if (entry_has_family(&allowance->entry, family)) {
			const struct entry own = entry_for_family(&allowance->entry, family);

			if (has_flows || may_be_listed(&view, &own, &probes))
				count = stretches_add(meetings, count, &own.src);
		}
	}
	for (; bands.count < count; bands.count++) {
		bands.first[bands.count] = meetings[bands.count].first;
		bands.width[bands.count] = meetings[bands.count].last - meetings[bands.count].first;
	}
	return bands;
}

int image_set_allowances(struct image *image, const struct allowances *set, struct error *error)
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
	if (ranges_write_trees(&ranges, &classes, image, allow.tree, error))
		return -1;
	allow.classes = classes_write(&classes, image);
	items = append(image, &set->items, sizeof(*allowance));
	sources = append(image, &set->sources, 1);
	image_end_page(image);
	header = image_header(image);
	header->allow = allow;
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++)
		header->overruled[family] = find_overruled(image, set, family);
	header->zones_off = (struct bw_tree){ 0 };
	header->allowances = items;
	header->allowance_sources = sources;
	return 0;
}
