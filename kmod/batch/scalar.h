/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* struct bw_steps with no vector instructions, for the module and for processors that lack them. */
#pragma once

#include "steps.h"

static inline __u32 bw_scalar_pick(const __u32 *odd, __u32 count, __u8 *at)
{
	__u32 kept = 0;

	for (__u32 i = 0; i < count; i++) {
		const __u32 keep = odd[i] & 1;

		at[kept] = i;
		kept += keep;
	}
	return kept;
}

static inline void bw_scalar_gather(const __u32 *array, const __u32 *index, __u32 *to)
{
	BW_UNROLL(BW_GROUP)
	bw_for_each_in_group(i) to[i] = BW_RELAXED(array[index[i]]);
}

static inline __u32 bw_scalar_child(const struct bw_node *node, __u32 value)
{
	return bw_node_descend(node, value);
}

static inline __u64 bw_scalar_rank(const __u64 *slot, __u64 wanted)
{
	return bw_wide_rank(slot, wanted);
}

static inline void bw_scalar_transpose(const char *rows, size_t stride, __u32 *first_column)
{
	bw_for_each_in_group(i)
	{
		BW_UNROLL(4)
		for (size_t word = 0; word < 4; word++)
			first_column[word * BW_COLUMN + i] =
				((const __u32 *)(rows + i * stride))[word];
	}
}

static inline bool bw_scalar_equal(const char *a, const char *b, __u32 length)
{
	return bw_text_equal(a, b, length);
}

static inline bool bw_scalar_holds(const struct bw_approx *approx, const union bw_line *row,
				   __u64 places)
{
	return bw_row_holds(approx, row, places);
}

static const struct bw_steps bw_scalar_steps = { bw_scalar_pick,      bw_scalar_gather,
						 bw_scalar_child,     bw_scalar_rank,
						 bw_scalar_transpose, bw_scalar_equal,
						 bw_scalar_holds };
