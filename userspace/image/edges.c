// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/edges.h"

#include "base/sort.h"
#include "image/lookup.h"
#include "lists/local.h"

void edges_add(struct edges *edges, const struct bw_span *span, enum bw_family family)
{
	const u128 last = addr_number(&span->last, family);

	*vec_push(&edges->of[family], struct bw_addr) = span->first;
	if (last != prefix_host_bits(0, family))
		*vec_push(&edges->of[family], struct bw_addr) = addr_from_number(last + 1, family);
}

bool edges_add_entry(struct edges *edges, const struct entry *entry)
{
	if (entry->scope.protocol)
		return false;
	edges_add(edges, &entry->src, entry->family);
	return true;
}

/* An approximate filter holds single hosts. Its "maybe" at the start of more is a false positive.
 */
static bool is_blocked(const struct bw_filter *filter, const struct bw_span *span,
		       enum bw_family family)
{
	const struct bw_flow flow = { .src = span->first, .family = family };
	const uint32_t outcome = filter_lookup(filter, &flow).outcome;

	if (outcome == BW_APPROXIMATE)
		return bw_addr_equal(&span->first, &span->last);
	return bw_outcome_drops(outcome);
}

void edges_find_blocked(struct edges *edges, const struct bw_filter *filter, struct spans *blocked)
{
	const enum bw_family family = blocked->family;
	struct vec *own = &edges->of[family];
	const struct bw_addr *edge, *end;

	/* The first block of each family starts at its first address. */
	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		if (block.family == family)
			edges_add_entry(edges, &block);
	}
	for (size_t word = family_bits(family) / 32; word--;)
		sort_by_word(own, sizeof(*edge), word * sizeof(uint32_t));
	end = (const struct bw_addr *)own->items + own->count;
	for (edge = own->items; edge < end; edge++) {
		const u128 last = edge + 1 < end ? addr_number(edge + 1, family) - 1 :
						   prefix_host_bits(0, family);
		const struct bw_span span = { *edge, addr_from_number(last, family) };

		if (edge + 1 < end && bw_addr_equal(edge, edge + 1))
			continue;
		if (is_blocked(filter, &span, family))
			spans_add(blocked, &span);
	}
	spans_merge(blocked);
}

void edges_free(struct edges *edges)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		vec_free(&edges->of[family]);
}
