/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The loops of a batch that a compiler cannot turn into vector instructions by itself, in plain C.
 * The library also has them for AVX2 and AVX-512.
 */
#pragma once

#include "shared/answer.h"

struct bw_steps {
	/*
	 * Writes to @picked the @values, or with NULL the positions, at which @odd is odd, and
	 * returns how many. It may overwrite all @count elements, and may work in place.
	 */
	__u32 (*pick)(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked);
	/*
	 * Takes the keys at the positions @at down one level. @next gets a copy of their
	 * new @ref.
	 */
	void (*descend)(struct bw_view view, const __u32 *addr, __u32 *ref, const __u32 *at,
			__u32 *next, __u32 count);
};

/* Goes on from @first, with @kept picked so far, so that a vector loop can leave it the rest. */
BW_INLINE __u32 bw_pick_from(__u32 first, __u32 kept, const __u32 *odd, const __u32 *values,
			     __u32 count, __u32 *picked)
{
	for (__u32 i = first; i < count; i++) {
		const __u32 keep = odd[i] & 1;

		picked[kept] = values ? values[i] : i;
		kept += keep;
	}
	return kept;
}

BW_INLINE void bw_descend_with(__u32 (*child)(const struct bw_node *node, __u32 value),
			       struct bw_view view, const __u32 *addr, __u32 *ref, const __u32 *at,
			       __u32 *next, __u32 count)
{
	for (__u32 i = 0; i < count; i++) {
		const __u32 key = at[i];
		const union bw_line *line = bw_view_line(&view, bw_ref_line(ref[key]));

		next[i] = line ? child(&line->node, addr[key]) : 0;
		ref[key] = next[i];
	}
}

static inline __u32 bw_plain_pick(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked)
{
	return bw_pick_from(0, 0, odd, values, count, picked);
}

static inline void bw_plain_descend(struct bw_view view, const __u32 *addr, __u32 *ref,
				    const __u32 *at, __u32 *next, __u32 count)
{
	bw_descend_with(bw_node_descend, view, addr, ref, at, next, count);
}

static const struct bw_steps bw_plain_steps = { bw_plain_pick, bw_plain_descend };
