/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Fetching what the lookups of a group of flows will read, so that their cache misses overlap. */
#pragma once

#include "filter/lookup.h"

#define BW_GROUP 32

struct bw_group {
	struct bw_flow flow[BW_GROUP];
	__u32 hash[BW_GROUP];
	__u8 kind[BW_GROUP];
};

BW_INLINE void bw_prefetch_word(const struct bw_view *view, __u32 first, __u32 index)
{
	__builtin_prefetch(bw_view_line(view, first + index / 16));
}

/* The line at which the search for a key begins. */
BW_INLINE __u32 bw_home_line(const struct bw_header *header, enum bw_kind kind, __u32 hash)
{
	if (kind == BW_HOST4)
		return bw_host4_offset(&header->table[kind], hash, 0) / BW_LINE_BYTES;
	return header->table[kind].line + bw_scale(hash, header->table[kind].buckets);
}

/* Fetches the Bloom words and directory entries, then the buckets that the Bloom words allow. */
static inline void bw_group_prefetch(struct bw_group *group, __u32 count,
				     const struct bw_view *view)
{
	const struct bw_header *header = bw_view_header(view);

	for (__u32 i = 0; i < count; i++) {
		const struct bw_flow *flow = &group->flow[i];
		const struct bw_tree *tree = &header->ranges.tree[flow->family];
		enum bw_kind kind = BW_TUPLE4 + flow->family;

		if (!bw_flow_has_tuple(flow) || !header->table[kind].line)
			kind = BW_HOST4 + flow->family;
		group->kind[i] = kind;
		group->hash[i] = bw_key_exact(header, flow, kind).hash >> 32;
		bw_prefetch_word(view, header->bloom.line,
				 bw_scale(group->hash[i], header->bloom.words));
		bw_prefetch_word(view, tree->line, flow->src.word[0] >> tree->shift % 32);
	}
	for (__u32 i = 0; i < count; i++) {
		const __u32 bucket = bw_home_line(header, group->kind[i], group->hash[i]);

		__builtin_prefetch(bw_view_line(
			view, bucket * bw_bloom_test(view, &header->bloom, group->hash[i])));
	}
}
