/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Most packets need neither the whole flow nor the order of precedence: nothing holds them, or a
 * plain list or ban does and no allowance does. The shortcut settles those with no call. It makes
 * the same table lookups as the shared lookup, to which it leaves everything else.
 */
#pragma once

#include "packet/glance.h"
#include "report.h"
#include "slots.h"

/* No counter: the shortcut does not settle this packet. */
#define BW_UNSETTLED BW_COUNTERS

/* The class of one key. Sets @outcome if the Bloom filter says "maybe". */
BW_INLINE __u32 bw_shortcut_key(const struct bw_view *view, const struct bw_flow *flow,
				enum bw_kind kind, __u32 *outcome)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_key key = bw_key_flow(flow, kind, header->seed);

	if (!bw_bloom_test(view, &header->bloom, key.hash >> 32))
		return 0;
	*outcome = bw_view_blur(view, BW_CLEARED);
	return bw_view_blur(view, bw_table_find(view, flow, kind, key));
}

/* Of two plain classes the earlier; otherwise one that is not plain. */
BW_INLINE __u32 bw_shortcut_merge(const struct bw_header *header, __u32 class, __u32 other)
{
	if (BW_LIKELY(!class))
		return other;
	if (!other || class > header->ranges.classes.plain)
		return class;
	return other > header->ranges.classes.plain || other < class ? other : class;
}

/* @found is BW_FOUND_LIVE_BAN or 0. */
BW_INLINE __u32 bw_shortcut_lists(const struct bw_view *view, struct xdp_md *ctx, bool ethernet,
				  const struct bw_glance *glance, enum bw_family family,
				  __u32 found)
{
	const struct bw_header *header = bw_view_header(view);
	struct bw_flow flow = { .src = glance->src };
	__u32 class = 0, outcome = BW_CLEAR;

	if (header->table[BW_HOST4 + family].line)
		class = bw_shortcut_key(view, &flow, BW_HOST4 + family, &outcome);
	if (header->ranges.tree[family].line)
		class = bw_view_blur(
			view, bw_shortcut_merge(header, class,
						bw_tree_find(view, &header->ranges.tree[family],
							     &glance->src, family)));
	if (BW_UNLIKELY(header->approx.kinds)) {
		const enum bw_kind kind = BW_HOST4 + family;

		if (header->approx.kinds & 1U << (BW_TUPLE4 + family))
			return BW_UNSETTLED;
		if (header->approx.kinds & 1U << kind &&
		    bw_approx_test(view, &header->approx,
				   bw_key_flow(&flow, kind, header->seed).hash, kind))
			found = bw_view_blur(view, found | BW_FOUND_APPROXIMATE);
	}
	if (BW_UNLIKELY(header->table[BW_TUPLE4 + family].line)) {
		if (!bw_parse_quick(ctx, ethernet, &flow) || flow.family != family ||
		    !(flow.flags & BW_FLOW_PORTS))
			return BW_UNSETTLED;
		class = bw_view_blur(
			view, bw_shortcut_merge(
				      header, class,
				      bw_shortcut_key(view, &flow, BW_TUPLE4 + family, &outcome)));
	}
	if (!(class | found))
		return outcome;
	if (class > header->ranges.classes.plain || bw_glance_may_be_essential(glance, family) ||
	    bw_tree_find(view, &header->allow.tree[family], &glance->src, family))
		return BW_UNSETTLED;
	if (BW_UNLIKELY(found & BW_FOUND_LIVE_BAN))
		return BW_BANNED;
	return class ? bw_list_counter(view, class) : BW_APPROXIMATE;
}

/* These two return BW_LIVE_BAN, 0, or something else for what the shortcut cannot settle. */

BW_INLINE __u32 bw_shortcut_live(const struct bw_view *view, const struct bw_glance *glance,
				 enum bw_family family)
{
	const struct bw_flow flow = { .src = glance->src };

	if (bw_view_live_header(view)->kinds & 1U << (BW_TUPLE4 + family))
		return BW_UNSETTLED;
	return bw_live_find(view, &flow, BW_HOST4 + family);
}

BW_INLINE __u32 bw_shortcut_live_ranges(const struct bw_view *view, const struct bw_glance *glance,
					enum bw_family family)
{
	return bw_tree_find(view, &bw_view_header(view)->ranges.tree[family], &glance->src, family);
}

BW_INLINE __u32 bw_shortcut_family(struct xdp_md *ctx, const struct bw_state *state, bool ethernet,
				   const struct bw_glance *glance, enum bw_family family)
{
	__u32 live = state->zero;

	if (BW_UNLIKELY(state->tier[BW_SLOT_LIVE])) {
		live = BW_IN_SLOT(state, BW_SLOT_LIVE, 0, bw_shortcut_live, glance, family);
		live ^= state->zero;
		if (state->tier[BW_SLOT_LIVE_RANGES])
			live |= BW_IN_SLOT(state, BW_SLOT_LIVE_RANGES, 0, bw_shortcut_live_ranges,
					   glance, family);
		if (live & ~BW_LIVE_BAN)
			return BW_UNSETTLED;
		live ^= BW_ACQUIRE(state->zero);
	}
	return BW_IN_SLOT(state, BW_SLOT_LISTS, BW_UNSETTLED, bw_shortcut_lists, ctx, ethernet,
			  glance, family, live);
}

/* Returns the packet's counter, or BW_UNSETTLED. A packet that it settles is wholly linear. */
BW_INLINE __u32 bw_shortcut(struct xdp_md *ctx, const struct bw_state *state, bool ethernet)
{
	struct bw_glance glance;
	const int family = bw_glance(ctx, ethernet, &glance);

	if (BW_LIKELY(family == BW_IPV4))
		return bw_shortcut_family(ctx, state, ethernet, &glance, BW_IPV4);
	return family == BW_IPV6 ? bw_shortcut_family(ctx, state, ethernet, &glance, BW_IPV6) :
				   BW_UNSETTLED;
}
