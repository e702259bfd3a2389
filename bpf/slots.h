/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How a policy's program names its maps. The loader puts each map in the place of one of these
 * variables, so that reaching it takes no lookup. They are weak, or clang would trust their sizes
 * and their zeros.
 */
#pragma once

#include "constants.h"
#include "filter/lookup.h"

__weak struct bw_constants bw_constants SEC(BW_CONSTANTS_SECTION);
__weak struct bw_state bw_state SEC(".data.state");
__weak union bw_line bw_slot0 SEC(".data.slot0");
__weak union bw_line bw_slot1 SEC(".data.slot1");
__weak union bw_line bw_slot2 SEC(".data.slot2");

/* The same maps, for BW_FEATURE_PAGES. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
} pages0 SEC(".maps"), pages1 SEC(".maps"), pages2 SEC(".maps");

#define BW_SLOT_VIEW(slot, header)                                                             \
	{                                                                                      \
		&bw_slot##slot, &pages##slot, &bw_constants.header, &bw_constants.limits[slot] \
	}

BW_INLINE struct bw_filter bw_own_filter(void)
{
	return (struct bw_filter){ { BW_SLOT_VIEW(0, lists), BW_SLOT_VIEW(1, live),
				     BW_SLOT_VIEW(2, live_ranges) } };
}
