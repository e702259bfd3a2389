// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/exempt.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "image/tree.h"
#include "lists/addr.h"

static uint32_t zones_exempting(const struct vec *zones, const struct bw_addr *addr,
				enum bw_family family)
{
	const struct bw_exempt *exempt = zones->items;
	uint32_t off = 0;

	for (uint32_t zone = 1; zone <= zones->count; zone++, exempt++)
		for (uint32_t i = 0; i < exempt->count; i++)
			if (exempt->range[i].family == family &&
			    bw_span_holds(&exempt->range[i].span, addr))
				off |= 1U << zone;
	return off;
}

static int by_address(const void *left, const void *right)
{
	return bw_addr_less(right, left) - bw_addr_less(left, right);
}

/* Appends each struct bw_addr at which a range of @exempt starts or has just ended. */
static void add_edges(struct vec *edges, const struct bw_exempt *exempt, enum bw_family family)
{
	for (uint32_t i = 0; i < exempt->count; i++) {
		const struct bw_span *span = &exempt->range[i].span;

		if (exempt->range[i].family != family)
			continue;
		*vec_push(edges, struct bw_addr) = span->first;
		*vec_push(edges, struct bw_addr) =
			addr_from_number(addr_number(&span->last, family) + 1, family);
	}
}

static int write_tree(struct image *image, const struct vec *zones, enum bw_family family,
		      struct bw_tree *tree, struct error *error)
{
	AUTO_VEC struct vec edges = { 0 }, steps = { 0 };
	const struct bw_exempt *exempt;
	const struct bw_addr *edge;
	uint32_t before = 0;

	vec_for_each(exempt, zones)
		add_edges(&edges, exempt, family);
	if (edges.count)
		qsort(edges.items, edges.count, sizeof(*edge), by_address);
	vec_for_each(edge, &edges) {
		const uint32_t off = zones_exempting(zones, edge, family);

		if (off != before)
			*vec_push(&steps, struct step) = (struct step){ *edge, off };
		before = off;
	}
	return tree_write(image, &steps, family, tree, error);
}

int image_add_exempt(struct image *image, const struct vec *zones, struct error *error)
{
	const size_t bytes = zones->count * sizeof(struct bw_exempt);
	struct bw_exemptions added = { 0 };
	const struct bw_exempt *exempt;
	uint32_t ranges = 0;

	vec_for_each(exempt, zones)
		ranges += exempt->count;
	if (!ranges)
		return 0;
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++)
		if (write_tree(image, zones, family, &added.tree[family], error))
			return -1;
	added.zones = (struct bw_extent){ image_append(image, zones->items, bytes), zones->count };
	added.digest = XXH3_64bits(zones->items, bytes);
	image_header(image)->exempt = added;
	return 0;
}

const struct bw_exempt *exempt_of_list(const struct bw_view *image, const struct bw_list_info *list)
{
	static const struct bw_exempt none;
	const struct bw_extent extent = bw_view_header(image)->exempt.zones;
	const struct bw_exempt *zones = view_extent(image, extent, sizeof(*zones));

	if (!zones || !list->zone || list->zone > extent.count)
		return &none;
	return &zones[list->zone - 1];
}
