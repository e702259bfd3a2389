/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a slot to a view of the map that holds it now. */
#pragma once

#include "maps.h"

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
BW_INLINE bool bw_open_fixed(struct bw_view *view, enum bw_slot slot, __u32 tier)
{
	void *map;

	switch (tier) {
#define BW_OPEN_TIER(number, name, bytes)                                                      \
	case number:                                                                           \
		if ((number) > bw_slot_last_tier(slot))                                        \
			break;                                                                 \
		view->base = bw_tier_open(&bloomwall1_##name, slot, &map);                     \
		__asm__ volatile("%0 = %1" : "=r"(view->mask) : "i"((bytes) - sizeof(__u32))); \
		break;
		BW_FIXED_TIERS(BW_OPEN_TIER)
#undef BW_OPEN_TIER
	}
	return view->base;
}

BW_INLINE bool bw_open_paged(struct bw_view *view, enum bw_slot slot, __u32 tier)
{
	if (tier == BW_TIER_PAGED)
		view->base = bw_tier_open(&bloomwall1_any, slot, &view->paged);
	return view->base;
}

/*
 * The value of @function(&view, ...), or @empty if the slot is. The function is inlined twice, so
 * that the fixed tiers pay nothing for the paged one.
 */
#define BW_IN_SLOT(state, slot, empty, function, ...)                                             \
	({                                                                                        \
		const __u32 tier_ = BW_ACQUIRE((state)->tier[slot]);                              \
		struct bw_view fixed_ = { .zero = &(state)->zero }, paged_ = fixed_;              \
                                                                                                  \
		BW_LIKELY(bw_open_fixed(&fixed_, slot, tier_)) ? function(&fixed_, __VA_ARGS__) : \
		bw_open_paged(&paged_, slot, tier_)	       ? function(&paged_, __VA_ARGS__) : \
								 (empty);                                    \
	})
