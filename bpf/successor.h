/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How an attached program follows a change. Once a newer policy is published, the program jumps to
 * that one's, so all interfaces of all namespaces change at once and no driver is involved. The
 * kernel empties the program array when its pin goes. The program then keeps its own policy.
 */
#pragma once

#include "slots.h"

/* The loader puts the program array of this program's hook in its place. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
} successors SEC(".maps");

/* It does not return if there is a successor. Returns whether this program's policy applies. */
BW_INLINE bool bw_yield_to_successor(struct bw_frame *frame)
{
	if (BW_LIKELY(bw_state.sequence <= bw_constants.sequence))
		return true;
	bpf_tail_call(frame, &successors, bw_constants.hook);
	return !bw_state.unloaded;
}
