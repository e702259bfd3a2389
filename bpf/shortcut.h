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

/* One drop in this many marks the tables as crowded, and one absent key in that many clears it. */
#define BW_CROWDED_AFTER 4096
#define BW_UNCROWDED_AFTER 256

/* Takes this CPU's count of such drops. A store would cost the other CPUs a miss, so it is rare. */
BW_INLINE void bw_shortcut_dropped(struct bw_state *state, __u64 packets)
{
	if (BW_LIKELY(packets % BW_CROWDED_AFTER))
		return;
	for (enum bw_kind kind = 0; kind < BW_TEXT; kind++)
		if (!state->crowded[kind])
			state->crowded[kind] = true;
}

/*
 * The class of one key. Sets @outcome if the Bloom filter says "maybe".
 *
 * In a flood the Bloom filter clears nothing, and only takes cache from the table. So while the
 * table is crowded it comes first, and the Bloom word is read just to count a miss rightly.
 */
BW_INLINE __u32 bw_shortcut_key(const struct bw_view *view, struct bw_state *state,
				const struct bw_flow *flow, enum bw_kind kind, __u32 *outcome)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_key key = bw_key_flow(flow, kind, header->seed);
	const __u32 hash = key.hash >> 32;
	__u32 class;

	if (!state->crowded[kind] && !bw_bloom_test(view, &header->bloom, hash))
		return 0;
	class = bw_view_blur(view, bw_table_find(view, flow, kind, key));
	if (BW_LIKELY(class))
		return class;
	if (hash % BW_UNCROWDED_AFTER == 0 && state->crowded[kind])
		state->crowded[kind] = false;
	*outcome = bw_view_blur(view,
				*outcome | bw_bloom_test(view, &header->bloom, hash) * BW_CLEARED);
	return 0;
}

/* Whether a port rule of this image may apply, which the shortcut cannot settle. */
BW_INLINE bool bw_shortcut_scoped(const struct bw_view *view, const struct bw_glance *glance,
				  enum bw_family family)
{
	const struct bw_scoped *scoped = &bw_view_header(view)->scoped;
	const struct bw_flow flow = { .src_port = glance->ports >> 16,
				      .dst_port = glance->ports,
				      .flags = BW_FLOW_PORTS };

	return BW_UNLIKELY(scoped->tree[family].line) && bw_scoped_may_hold(scoped, &flow) &&
	       bw_tree_find(view, &scoped->tree[family], &glance->src, family);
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
BW_INLINE __u32 bw_shortcut_lists(const struct bw_view *view, struct xdp_md *ctx,
				  struct bw_state *state, const struct bw_glance *glance,
				  enum bw_family family, __u32 found)
{
	const struct bw_header *header = bw_view_header(view);
	struct bw_flow flow = { .src = glance->src };
	__u32 class = 0, outcome = BW_CLEAR;

	if (bw_shortcut_scoped(view, glance, family))
		return BW_UNSETTLED;
	if (header->table[BW_HOST4 + family].line)
		class = bw_shortcut_key(view, state, &flow, BW_HOST4 + family, &outcome);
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
		if (!bw_glance_again(ctx, glance, family, &flow))
			return BW_UNSETTLED;
		class = bw_view_blur(
			view, bw_shortcut_merge(header, class,
						bw_shortcut_key(view, state, &flow,
								BW_TUPLE4 + family, &outcome)));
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

BW_INLINE __u32 bw_shortcut_live(const struct bw_view *view, struct xdp_md *ctx,
				 const struct bw_glance *glance, enum bw_family family)
{
	struct bw_flow flow = { .src = glance->src };
	const __u32 found = bw_view_blur(view, bw_live_find(view, &flow, BW_HOST4 + family));

	if (BW_LIKELY(!(bw_view_live_header(view)->kinds & 1U << (BW_TUPLE4 + family))))
		return found;
	if (!bw_glance_again(ctx, glance, family, &flow))
		return BW_UNSETTLED;
	return found | bw_live_find(view, &flow, BW_TUPLE4 + family);
}

BW_INLINE __u32 bw_shortcut_live_ranges(const struct bw_view *view, const struct bw_glance *glance,
					enum bw_family family)
{
	if (bw_shortcut_scoped(view, glance, family))
		return BW_UNSETTLED;
	return bw_tree_find(view, &bw_view_header(view)->ranges.tree[family], &glance->src, family);
}

BW_INLINE __u32 bw_shortcut_family(struct xdp_md *ctx, struct bw_state *state,
				   struct bw_glance *glance, enum bw_family family)
{
	__u32 live = state->zero;

	glance->offset ^= live; /* as bw_view_blur() does */
	if (BW_UNLIKELY(state->tier[BW_SLOT_LIVE])) {
		live = BW_IN_SLOT(state, BW_SLOT_LIVE, 0, bw_shortcut_live, ctx, glance, family);
		live ^= state->zero;
		if (state->tier[BW_SLOT_LIVE_RANGES])
			live |= BW_IN_SLOT(state, BW_SLOT_LIVE_RANGES, 0, bw_shortcut_live_ranges,
					   glance, family);
		if (live & ~BW_LIVE_BAN)
			return BW_UNSETTLED;
		live ^= BW_ACQUIRE(state->zero);
	}
	return BW_IN_SLOT(state, BW_SLOT_LISTS, BW_UNSETTLED, bw_shortcut_lists, ctx, state, glance,
			  family, live);
}

/* Returns the packet's counter, or BW_UNSETTLED. A packet that it settles is wholly linear. */
BW_INLINE __u32 bw_shortcut(struct xdp_md *ctx, struct bw_state *state, bool ethernet)
{
	struct bw_glance glance;
	const int family = bw_glance(ctx, ethernet, &glance);

	if (BW_LIKELY(family == BW_IPV4))
		return bw_shortcut_family(ctx, state, &glance, BW_IPV4);
	return family == BW_IPV6 ? bw_shortcut_family(ctx, state, &glance, BW_IPV6) : BW_UNSETTLED;
}
