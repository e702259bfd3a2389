/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared lookup, run on whichever maps hold the slots now. */
#pragma once

#include "maps.h"
#include "socket.h"

struct bw_case {
	struct xdp_md *ctx;
	struct bw_flow *flow;
	struct bw_evidence evidence;
	struct bw_verdict verdict;
	__u32 list_counter;
};

/* The lists slot comes last, and the verdict is reached while its image is at hand. */
BW_INLINE void bw_judge_view(struct bw_case *c, const struct bw_view *view, enum bw_slot slot,
			     enum bw_family family)
{
	if (slot == BW_SLOT_LIVE) {
		bw_gather_live(view, c->flow, family, &c->evidence);
	} else if (slot == BW_SLOT_LIVE_RANGES) {
		bw_gather_live_ranges(view, c->flow, family, &c->evidence);
	} else {
		bw_gather_lists(view, c->flow, family, &c->evidence);
		if (BW_UNLIKELY(bw_hits_get(c->evidence.hits, BW_MODE_INBOUND) ||
				bw_hits_get(c->evidence.hits, BW_MODE_INBOUND | BW_MODE_COUNT)))
			bw_mark_udp_reply(c->ctx, c->flow);
		c->verdict = bw_decide(&c->evidence, c->flow);
		if (c->verdict.list) {
			__u64 list = c->verdict.list;

			BW_OPAQUE(list);
			c->list_counter = bw_view_header(view)->counter[list % 1024];
		}
	}
}

/* The first element of the map in @slot of one tier, or NULL. Sets @map to that map. */
BW_INLINE const void *bw_tier_open(void *tier_map, enum bw_slot slot, void **map)
{
	const __u32 slot_key = slot, first = 0;

	*map = bpf_map_lookup_elem(tier_map, &slot_key);
	return *map ? bpf_map_lookup_elem(*map, &first) : NULL;
}

/*
 * The kernel inlines a lookup only at a call that always sees the same map. The asm statement,
 * which differs for each tier, keeps clang from merging the calls.
 */
BW_INLINE struct bw_view bw_fixed_view(enum bw_slot slot, __u32 tier)
{
	struct bw_view view = { .base = NULL };
	void *map;

	switch (tier) {
#define BW_OPEN_TIER(number, name, bytes)                                                     \
	case number:                                                                          \
		if ((number) > bw_slot_last_tier(slot))                                       \
			break;                                                                \
		view.base = bw_tier_open(&bloomwall1_##name, slot, &map);                     \
		__asm__ volatile("%0 = %1" : "=r"(view.mask) : "i"((bytes) - sizeof(__u32))); \
		break;
		BW_FIXED_TIERS(BW_OPEN_TIER)
#undef BW_OPEN_TIER
	}
	return view;
}

/* False if the slot is empty. */
BW_INLINE bool bw_judge_slot(struct bw_case *c, const struct bw_state *state, enum bw_slot slot,
			     enum bw_family family)
{
	const __u32 tier = BW_ACQUIRE(state->tier[slot]);
	struct bw_view view = { .base = NULL };

	if (BW_UNLIKELY(tier == BW_TIER_PAGED)) {
		view.base = bw_tier_open(&bloomwall1_any, slot, &view.paged);
		view.zero = state->zero;
		if (view.base)
			bw_judge_view(c, &view, slot, family);
	} else {
		view = bw_fixed_view(slot, tier);
		view.zero = state->zero;
		if (view.base)
			bw_judge_view(c, &view, slot, family);
	}
	return view.base;
}

/* @zero hides constants from the verifier, as bw_view_blur() does. */
BW_INLINE void bw_judge(struct bw_case *c, const struct bw_state *state, enum bw_family family)
{
	const __u64 zero = state->zero;

	c->flow->flags ^= zero;
	c->flow->src_port ^= zero;
	c->evidence = (struct bw_evidence){ zero, zero };
	if (BW_UNLIKELY(state->tier[BW_SLOT_LIVE])) {
		bw_judge_slot(c, state, BW_SLOT_LIVE, family);
		c->evidence.found ^= zero;
		bw_judge_slot(c, state, BW_SLOT_LIVE_RANGES, family);
		c->evidence.found ^= zero;
	}
	if (!bw_judge_slot(c, state, BW_SLOT_LISTS, family))
		c->verdict = bw_decide(&c->evidence, c->flow);
}
