/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What an instance pins.
 *
 * A program array holds the program of the policy in force for each hook, and that program names
 * the maps of the instance's slots. So the program of BW_HOOK_MAIN is the one truth about what is
 * loaded, and the module and the tools find the slots through it.
 */
#pragma once

#include "layout.h"

enum bw_slot {
	BW_SLOT_LISTS, /* struct bw_header: the lists, the allowlist, the spared hosts */
	BW_SLOT_LIVE,  /* struct bw_live_header: live bans and allowances */
	BW_SLOTS,
};

/* The name of a slot's map. */
BW_INLINE const char *bw_slot_name(enum bw_slot slot)
{
	return slot == BW_SLOT_LISTS ? "bloomwall_lists" : "bloomwall_live";
}

/* A slot's map is one element of up to this size, past which the verifier follows no offset. */
#define BW_ELEMENT_BYTES_MAX (1U << 29)

#define BW_BONDS 8

/*
 * Where a policy's program can run, and its key in its program array. A bare link has no Ethernet
 * header. Native XDP on a bond is told only the port that a packet came in on, so each bond has a
 * program of its own, which knows the bond.
 */
enum bw_hook {
	BW_HOOK_MAIN, /* XDP, with multi-buffer frames */
	BW_HOOK_MAIN_BARE,
	BW_HOOK_INGRESS, /* tc */
	BW_HOOK_INGRESS_BARE,
	BW_HOOK_EGRESS,
	BW_HOOK_EGRESS_BARE,
	BW_HOOK_SINGLE, /* XDP, for `ip link ... sec xdp` */
	BW_HOOK_FIRST_BOND,
	BW_HOOKS = BW_HOOK_FIRST_BOND + BW_BONDS,
};

#define BW_TRIAL_LINKS 16

/* How many `monitor` and `top` commands can run at once. */
#define BW_WATCHERS 4

/*
 * The state map's one element, which can be mapped.
 *
 * @sequence is odd while programs are being swapped, and stays odd if the writer is killed there. A
 * reader that keeps images mapped trusts them only while it reads the even value that it read
 * before mapping them.
 */
struct bw_state {
	__u64 sequence;
	__u32 watcher_lease[BW_WATCHERS]; /* the bw_lease_tick() after which its place is free */
	__u32 reserved;
	union {
		__u8 watcher_fates[BW_WATCHERS]; /* the enum bw_fate of which it wants samples */
		__u32 watched_fates;		 /* all of those, for one test */
	};

	__u64 unloaded; /* if not 0, a program that is still attached somewhere passes everything */

	/* The rest is for the tools alone. */
	__u64 trial_until; /* when a --try is undone, or 0 */
	__u64 trial_netns; /* the inode of the namespace that the interfaces are in */
	__u32 trial_links[BW_TRIAL_LINKS]; /* interfaces attached on trial, or 0 */
	__u64 dispatcher_netns;		   /* where a program last joined a dispatcher, or 0 */
	__u32 dispatcher_program;	   /* the id of that program */
	__u32 map_id[BW_SLOTS];		   /* of each slot, or 0; true while @sequence is even */
	__u32 hooks;			   /* bit n: an interface may be using enum bw_hook n */
	__u32 bonds[BW_BONDS];		   /* the index of the bond that each bond's hook serves */
};

/* Pins and maps carry the layout's version in their names, because iproute2 reuses maps by name. */
#define BW_PIN_DIR "/sys/fs/bpf/xdp/globals"
#define BW_PIN_PREFIX "bloomwall3_"
#define BW_PIN_STATE BW_PIN_PREFIX "state"
#define BW_PIN_MAIN BW_PIN_PREFIX "main"     /* the program array of BW_HOOK_MAIN */
#define BW_PIN_DEVICE BW_PIN_PREFIX "device" /* a program as in struct bloomwall_bind */
