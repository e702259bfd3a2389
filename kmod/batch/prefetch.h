/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Fetching what the plain lookups of several flows will read, so that their cache misses overlap.
 */
#pragma once

#include "filter/lookup.h"

/* How many flows to fetch for at a time. */
#define BW_PREFETCH_FLOWS 32

BW_INLINE void bw_prefetch_word(const struct bw_view *view, __u32 first, __u32 index)
{
	__builtin_prefetch(bw_view_line(view, first + index / 16));
}

/* The key's word or first line in each Bloom filter. */
BW_INLINE void bw_prefetch_bits(const struct bw_view *view, const struct bw_flow *flow,
				enum bw_kind kind)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_approx *approx = &header->approx;
	__u64 hash;
	__u32 line;

	if (header->table[kind].line) {
		hash = bw_key_exact(header, flow, kind).hash;
		bw_prefetch_word(view, header->bloom.line,
				 bw_scale(hash >> 32, header->bloom.words));
	}
	if (approx->kinds & 1U << kind) {
		hash = bw_approx_hash(header, flow, kind);
		line = BW_UNLIKELY(approx->scattered) ?
			       bw_scatter_probe(approx, hash, kind, 0).line :
			       bw_row_line(approx, 0, hash);
		__builtin_prefetch(bw_view_line(view, approx->line + line));
	}
}

/* The key's buckets if its bits are set, or else line 0, which spares a branch. */
BW_INLINE void bw_prefetch_buckets(const struct bw_view *view, const struct bw_flow *flow,
				   enum bw_kind kind)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_table *table = &header->table[kind];
	__u32 hash, wanted;

	/* A table with pilots is small enough to stay in the cache. */
	if (!table->line || (kind == BW_HOST4 && header->pilots_line))
		return;
	hash = bw_key_exact(header, flow, kind).hash >> 32;
	wanted = bw_bloom_test(view, &header->bloom, hash);
	if (kind != BW_HOST4) {
		__builtin_prefetch(bw_view_line(
			view, wanted * (table->line + bw_scale(hash, table->buckets))));
		return;
	}
	for (__u32 half = 0; half < 2; half++) {
		hash = bw_host4_hash(&header->lanes, flow->src.word[0], half);
		__builtin_prefetch(bw_view_at(view, wanted * bw_host4_offset(table, hash, half),
					      sizeof(__u64)));
	}
}

/* @view may be empty. */
static inline void bw_prefetch_flows(const struct bw_view *view, const struct bw_flow *flows,
				     __u32 count)
{
	const struct bw_header *header = bw_view_header(view);

	for (const struct bw_flow *flow = flows; header && flow < flows + count; flow++) {
		const struct bw_tree *tree = &header->ranges.tree[flow->family];

		bw_prefetch_word(view, tree->line, bw_shift_down(flow->src.word[0], tree->shift));
		bw_prefetch_bits(view, flow, BW_HOST4 + flow->family);
		if (bw_flow_has_tuple(flow))
			bw_prefetch_bits(view, flow, BW_TUPLE4 + flow->family);
	}
	for (const struct bw_flow *flow = flows; header && flow < flows + count; flow++) {
		bw_prefetch_buckets(view, flow, BW_HOST4 + flow->family);
		if (bw_flow_has_tuple(flow))
			bw_prefetch_buckets(view, flow, BW_TUPLE4 + flow->family);
	}
}
