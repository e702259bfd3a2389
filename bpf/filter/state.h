/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How images sit in BPF maps.
 *
 * An instance has three slots. The kernel inlines a lookup in an inner map only when its size is
 * fixed, and a lookup that is a call costs more than all the rest of the filter. So there is one
 * array-of-maps for each of a few sizes, the tiers, whose inner maps have a single element. The
 * state map says in which tier each slot's image is. An image that fits no tier goes into the paged
 * one, whose inner maps have as many elements of BW_PAGE_BYTES as they need.
 */
#pragma once

#include "layout.h"

/* Each is also the key in every tier's array-of-maps. */
enum bw_slot {
	BW_SLOT_LISTS, /* struct bw_header: the lists, the allowlist, the spared hosts */
	BW_SLOT_LIVE,  /* struct bw_live_header: live bans and allowances of hosts and tuples */
	/* struct bw_header with only trees: the other live entries. Needs BW_SLOT_LIVE. */
	BW_SLOT_LIVE_RANGES,
	BW_SLOTS,
};

/* X(tier, name, bytes), by size. */
#define BW_FIXED_TIERS(X)      \
	X(1, 256k, 256U << 10) \
	X(2, 2m, 2U << 20)     \
	X(3, 4m, 4U << 20)     \
	X(4, 8m, 8U << 20)     \
	X(5, 16m, 16U << 20)   \
	X(6, 32m, 32U << 20)   \
	X(7, 64m, 64U << 20)

#define BW_TIER_NONE 0
#define BW_TIER_PAGED 8
#define BW_TIERS 9

/* The size of a fixed tier's one element, and of each element in the paged tier. */
BW_INLINE __u32 bw_tier_bytes(__u32 tier)
{
#define BW_TIER_BYTES(number, name, bytes) tier == (number) ? (bytes):
	return BW_FIXED_TIERS(BW_TIER_BYTES) BW_PAGE_BYTES;
#undef BW_TIER_BYTES
}

/* The largest fixed tier that a slot uses. Each tier is one more path for the verifier. */
BW_INLINE __u32 bw_slot_last_tier(enum bw_slot slot)
{
	return slot == BW_SLOT_LISTS ? BW_TIER_PAGED - 1 : 4;
}

#define BW_TRIAL_LINKS 16

/*
 * The state map's one element, which can be mapped.
 *
 * @sequence is odd while a slot is being swapped, and stays odd if the writer is killed there. A
 * reader that keeps images mapped trusts them only while it reads the even value that it read
 * before mapping them. A reader inside an RCU section needs only @tier: the writer fills the new
 * tier before it changes @tier, and empties the old one a grace period later.
 */
struct bw_state {
	__u64 sequence;
	__u32 tier[BW_SLOTS];
	__u8 crowded[BW_TEXT]; /* for each enum bw_kind: nearly every key is in the table lately */
	__u64 zero;	       /* for bw_view_blur() */
	__u16 ephemeral_first; /* the local ports on which UDP replies arrive */
	__u16 ephemeral_last;
	__u32 sample_gap;   /* nanoseconds between two samples */
	__u64 sample_until; /* nobody watches after this time */
	__u64 sample_next;

	/* The rest is for the tools alone. */
	__u64 generations;
	__u64 trial_until; /* when a --try is undone, or 0 */
	__u64 trial_netns; /* the inode of the namespace that the interfaces are in */
	__u32 trial_links[BW_TRIAL_LINKS]; /* interfaces attached on trial, or 0 */
	/* These spare the grace period that Linux 6.1 adds to each bpf(2) lookup in a tier. */
	__u32 map_id[BW_SLOTS];	    /* of the slot's image, or 0 if the tier must be asked */
	__u32 tiers_used[BW_SLOTS]; /* a bit for each tier that may hold a map in the slot */
};

/* Pins and maps carry the layout's version in their names, because iproute2 reuses maps by name. */
#define BW_PIN_DIR "/sys/fs/bpf/xdp/globals"
#define BW_PIN_PREFIX "bloomwall1_"
#define BW_PIN_STATE BW_PIN_PREFIX "state"

BW_INLINE const char *bw_tier_pin(__u32 tier)
{
#define BW_TIER_PIN(number, name, bytes) tier == (number) ? BW_PIN_PREFIX #name:
	return BW_FIXED_TIERS(BW_TIER_PIN) BW_PIN_PREFIX "any";
#undef BW_TIER_PIN
}
