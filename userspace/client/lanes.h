/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps of filter/steps.h for vectors of any width. The file that includes this defines TARGET,
 * LANES, the type `lanes`, and these:
 *
 *   lanes_signs(values)            a mask of the lanes whose top bit is set
 *   lanes_compress(values, mask)   the lanes of the mask, moved to the front
 */
#pragma once

static TARGET inline lanes lanes_load(const __u32 *words)
{
	lanes loaded;

	memcpy(&loaded, words, sizeof(loaded));
	return loaded;
}

static TARGET __u32 lanes_pick(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked)
{
	static const __u32 first[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
	lanes position = lanes_load(first);
	__u32 i, kept = 0;

	for (i = 0; i + LANES <= count; i += LANES, position += LANES) {
		const __u32 mask = lanes_signs(lanes_load(odd + i) << 31);
		const lanes some = lanes_compress(values ? lanes_load(values + i) : position, mask);

		memcpy(picked + kept, &some, sizeof(some));
		kept += __builtin_popcount(mask);
	}
	return bw_pick_from(i, kept, odd, values, count, picked);
}

/* bw_node_descend(), with one comparison for the whole node. */
static TARGET inline __u32 lanes_child(const struct bw_node *node, __u32 value)
{
	const __m256i last = _mm256_load_si256((const void *)node->last);
	const __m256i later = _mm256_max_epu32(last, _mm256_set1_epi32(value));
	const __u32 serving = _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(later, last));

	return node->ref[__builtin_ctz(serving | 1 << (BW_NODE_WAYS - 1))];
}

static const struct bw_steps lanes_steps = { lanes_pick, lanes_child };
