/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps of shared/steps.h for vectors of any width. The file that includes this defines TARGET,
 * LANES, the type `lanes`, and these:
 *
 *   lanes_load(addr)              addresses, in host order
 *   lanes_gather(words, index)
 *   lanes_scale(hash, range)      bw_scale()
 *   lanes_pick(odd, values, out)  stores the values whose lane of @odd is odd; returns how many
 */
#pragma once

static TARGET inline lanes lanes_first_positions(void)
{
	lanes position;

	for (int lane = 0; lane < LANES; lane++)
		position[lane] = lane;
	return position;
}

/* bw_hash_ipv4() */
static TARGET inline lanes lanes_hash(lanes addr, __u64 seed)
{
	lanes x = (addr ^ (__u32)seed) * 0x85ebca6bU;

	x = (x ^ x >> 15) + (__u32)(seed >> 32);
	x *= 0xc2b2ae35U;
	return x ^ x >> 16;
}

/* bw_bloom_word_holds(), in the lowest bit. */
static TARGET inline lanes lanes_word_holds(lanes word, lanes hash)
{
	const lanes bits = hash * BW_GOLDEN32;

	return word >> (bits >> 27) & word >> (bits >> 22 & 31) & word >> (bits >> 17 & 31) &
	       word >> (bits >> 12 & 31);
}

static TARGET __u32 lanes_sift(struct bw_sieve sieve, struct bw_keys4 keys, __u32 *at)
{
	lanes position = lanes_first_positions();
	__u32 i, picked = 0;

	for (i = 0; i + LANES <= keys.count; i += LANES, position += LANES) {
		const lanes hash = lanes_hash(lanes_load(keys.addr + i), sieve.seed);
		const lanes word = lanes_gather(sieve.words, lanes_scale(hash, sieve.count));

		picked += lanes_pick(lanes_word_holds(word, hash), position, at + picked);
	}
	return picked + bw_sift_from(i, sieve, keys, at + picked);
}

static TARGET __u32 lanes_enter(const __u32 *directory, __u32 shift, struct bw_keys4 keys,
				__u32 *ref, __u32 *at)
{
	lanes position = lanes_first_positions();
	__u32 i, picked = 0;

	for (i = 0; i + LANES <= keys.count; i += LANES, position += LANES) {
		const lanes root = lanes_gather(directory, lanes_load(keys.addr + i) >> shift);

		memcpy(ref + i, &root, sizeof(root));
		picked += lanes_pick(root, position, at + picked);
	}
	return picked + bw_enter_from(i, directory, shift, keys, ref, at + picked);
}

/* bw_node_descend(): one comparison for the whole node. */
static TARGET inline __u32 lanes_child(const struct bw_node *node, __u32 value)
{
	const __m256i last = _mm256_load_si256((const void *)node->last);
	const __m256i serves =
		_mm256_cmpeq_epi32(_mm256_max_epu32(last, _mm256_set1_epi32(value)), last);

	return node
		->ref[__builtin_ctz(_mm256_movemask_ps((__m256)serves) | 1 << (BW_NODE_WAYS - 1))];
}

static TARGET __u32 lanes_descend(struct bw_view view, const __be32 *addr, __u32 *ref, __u32 *at,
				  __u32 count)
{
	return bw_descend_with(lanes_child, view, addr, ref, at, count);
}

static const struct bw_steps lanes_steps = { lanes_sift, lanes_enter, lanes_descend };
