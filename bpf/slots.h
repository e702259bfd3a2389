/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How a policy's program names its maps. The loader puts each map in the place of one of these
 * variables, so that reaching it takes no lookup. They are weak, or clang would trust their sizes
 * and their zeros.
 */
#pragma once

#include "constants.h"
#include "filter/lookup.h"
#include "packet/frame.h"

__weak struct bw_constants bw_constants SEC(BW_CONSTANTS_SECTION);
__weak struct bw_state bw_state SEC(".data.state");
__weak union bw_line bw_request_table SEC(".data.requests");
__weak union bw_line bw_slot0 SEC(".data.slot0");
__weak union bw_line bw_slot1 SEC(".data.slot1");

/* The slots' maps again, for BW_FEATURE_PAGES. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
} pages0 SEC(".maps"), pages1 SEC(".maps");

#define BW_SLOT_VIEW(slot, header)                                                                \
	{                                                                                         \
		&bw_slot##slot, &pages##slot, &bw_constants.header, &bw_constants.bounds[slot], 0 \
	}

BW_INLINE bool bw_is_egress(void)
{
	return BW_FRAME_CAN_LEAVE && bw_constants.egress;
}

/* The index of the interface that is attached. */
BW_INLINE __u32 bw_own_interface(const struct bw_frame *frame)
{
	return bw_constants.interface ?: bw_frame_interface(frame);
}

BW_INLINE struct bw_filter bw_own_filter(__u32 zones_off)
{
	return (struct bw_filter){ { BW_SLOT_VIEW(0, lists), BW_SLOT_VIEW(1, live) }, zones_off };
}

BW_OUTLINE __u32 bw_own_descend(__u64 first, __u32 ref, const struct bw_addr *addr)
{
	struct bw_view view = BW_SLOT_VIEW(0, lists);

	view.first = first;
	return addr && bw_constants.lists->lines ? bw_tree_descend(&view, ref, addr, BW_IPV6) : 0;
}

BW_OUTLINE __u32 bw_own_apply_rules(const struct bw_flow *flow, __u32 at)
{
	const struct bw_view view = BW_SLOT_VIEW(1, live);

	return flow && bw_constants.live.kinds >> BW_LIVE_RULES ?
		       bw_live_apply_rules(&view, flow, at) :
		       0;
}

BW_OUTLINE __u32 bw_own_try_prefix(__u64 high, __u64 low, __u32 place, __u32 last_bit)
{
	const struct bw_view view = BW_SLOT_VIEW(1, live);

	return bw_constants.live.kinds >> BW_LIVE_PREFIX ?
		       bw_live_try_prefix(&view, high, low, place, last_bit) :
		       0;
}

BW_OUTLINE __u32 bw_own_try_lengths(__u64 high, __u64 low, __u32 place, __u32 last_bits,
				    const struct bw_flow *flow)
{
	return bw_live_try_lengths(NULL, high, low, place, last_bits, flow);
}
