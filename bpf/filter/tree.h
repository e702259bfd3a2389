/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prefixes and ranges: from the directory down the tree to the class of an address's interval. */
#pragma once

#include "view.h"

BW_INLINE bool bw_ref_is_node(__u32 ref)
{
	return ref & 1;
}

BW_INLINE bool bw_ref_is_grid(__u32 ref)
{
	return (ref & 3) == 2;
}

BW_INLINE __u32 bw_ref_class(__u32 ref)
{
	return ref >> 2;
}

BW_INLINE __u32 bw_ref_line(__u32 ref)
{
	return ref >> 3;
}

BW_INLINE __u32 bw_ref_word(__u32 ref)
{
	return ref >> 1 & 3;
}

BW_INLINE __u32 bw_tree_depth_max(enum bw_family family)
{
	return family == BW_IPV4 ? BW_TREE4_DEPTH : BW_TREE6_DEPTH;
}

/* The index, from the start of a directory with this @shift, of @word's cell in the grid @ref. */
BW_INLINE __u32 bw_grid_index(__u32 ref, __u32 shift, __u32 word)
{
	return (ref >> 7) + bw_shift_down(word << -shift % 32, ref >> 2);
}

/* The reference at which the nodes begin, if there are any, for an address's first @word. */
BW_INLINE __u32 bw_tree_enter(const struct bw_view *view, const struct bw_tree *tree, __u32 word)
{
	const __u32 ref = bw_view_word(view, tree->line, bw_shift_down(word, tree->shift));

	if (!bw_ref_is_grid(ref))
		return ref;
	return bw_view_word(view, tree->line, bw_grid_index(ref, tree->shift, word));
}

/* 1 if @value lies beyond @last, with no branch to mispredict. */
BW_INLINE __u64 bw_node_step(__u32 last, __u32 value)
{
	__u64 difference = (__u64)last - value;

	BW_OPAQUE(difference);
	return difference >> 63;
}

BW_INLINE __u32 bw_node_descend(const struct bw_node *node, __u32 value)
{
	const __u32 *last = node->last;

	last += bw_node_step(last[3], value) * 4;
	last += bw_node_step(last[0], value) + bw_node_step(last[1], value) +
		bw_node_step(last[2], value);
	return last[BW_NODE_WAYS];
}

/* From @ref down to the class of @addr. */
BW_INLINE __u32 bw_tree_descend(const struct bw_view *view, __u32 ref, const struct bw_addr *addr,
				enum bw_family family)
{
	for (__u64 depth = 0; bw_ref_is_node(ref); depth++) {
		const union bw_line *line = bw_view_line(view, bw_ref_line(ref));
		__u64 word = family == BW_IPV4 ? 0 : bw_ref_word(ref);

		if (!line || depth == bw_tree_depth_max(family))
			return 0;
		ref = bw_node_descend(&line->node, addr->word[word]);
	}
	return bw_ref_class(ref);
}

#ifdef __bpf__
/* bw_tree_descend() for IPv6, in the image at offset @first of the lists' slot. */
__u32 bw_own_descend(__u64 first, __u32 ref, const struct bw_addr *addr);
#endif

BW_INLINE __u32 bw_tree_find(const struct bw_view *view, const struct bw_tree *tree,
			     const struct bw_addr *addr, enum bw_family family)
{
	__u32 ref;

	if (!tree->line)
		return 0;
	ref = bw_tree_enter(view, tree, addr->word[0]);
#ifdef __bpf__
	/* The widest shapes reach a deep tree by so many paths that it would tire the verifier. */
	if (BW_HAS(ROUTING) && family == BW_IPV6)
		return bw_ref_is_node(ref) ? bw_own_descend(view->first, ref, addr) :
					     bw_ref_class(ref);
#endif
	return bw_tree_descend(view, ref, addr, family);
}
