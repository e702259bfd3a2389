/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A batch of IPv6 addresses or of keys: bw_lookup() for each, after prefetches for a group. */
#pragma once

#include "shared/answer.h"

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

BW_INLINE int bw_flow_from_batch(struct bw_flow *flow, enum bloomwall_format format,
				 const void *keys, size_t index)
{
	if (format == BLOOMWALL_FORMAT_KEY)
		return bw_flow_from_key(flow, (const struct bloomwall_key *)keys + index);
	*flow = (struct bw_flow){ .family = BW_IPV6 };
	flow->src = bw_addr_from_wire((const __be32 *)keys + 4 * index);
	bw_flow_unmap(flow);
	return 0;
}

/* @format is BLOOMWALL_FORMAT_KEY or BLOOMWALL_FORMAT_IPV6. @group is scratch space. */
static inline int bw_answer_flows(struct bw_group *group, const struct bw_filter *filter,
				  enum bloomwall_format format, const void *keys, __u32 count,
				  struct bloomwall_answer *answers)
{
	for (__u32 first = 0; first < count; first += BW_GROUP) {
		const __u32 size = count - first < BW_GROUP ? count - first : BW_GROUP;

		for (__u32 i = 0; i < size; i++) {
			if (bw_flow_from_batch(&group->flow[i], format, keys, first + i))
				return -EINVAL;
		}
		if (filter->slot[BW_SLOT_LISTS].base)
			bw_group_prefetch(group, size, &filter->slot[BW_SLOT_LISTS]);
		for (__u32 i = 0; i < size; i++)
			answers[first + i] = bw_answer(bw_lookup(filter, &group->flow[i]));
	}
	return 0;
}
