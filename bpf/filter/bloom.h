/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two Bloom filters: where a key's bits are, and whether they are all set. */
#pragma once

#include "hash.h"
#include "view.h"

/* Probe @n, of BW_BLOOM_HASHES, within the key's word: the low five bits of this. */
BW_INLINE __u32 bw_bloom_probe(__u32 hash, __u32 n)
{
	return (hash * BW_GOLDEN32) >> (27 - 5 * n);
}

BW_INLINE __u32 bw_bloom_bit(__u32 hash, __u32 n)
{
	return bw_bloom_probe(hash, n) % 32;
}

BW_INLINE __u32 bw_bloom_mask(__u32 hash)
{
	return 1U << bw_bloom_bit(hash, 0) | 1U << bw_bloom_bit(hash, 1) |
	       1U << bw_bloom_bit(hash, 2);
}

BW_INLINE bool bw_bloom_word_holds(__u32 word, __u32 hash)
{
	return bw_shift_down(word, bw_bloom_probe(hash, 0)) &
	       bw_shift_down(word, bw_bloom_probe(hash, 1)) &
	       bw_shift_down(word, bw_bloom_probe(hash, 2)) & 1;
}

BW_INLINE bool bw_bloom_test(const struct bw_view *view, const struct bw_bloom *bloom, __u32 hash)
{
	return bw_bloom_word_holds(bw_view_word(view, bloom->line, bw_scale(hash, bloom->words)),
				   hash);
}

/* One of a key's blocks in the approximate filter, and the generator of its bits there. */
struct bw_probe {
	__u64 state;
	__u32 block;
	__u32 bits;
};

BW_INLINE struct bw_probe bw_approx_probe(const struct bw_approx *approx, __u64 hash,
					  enum bw_kind kind, __u32 n)
{
	const __u64 state = bw_mix(hash + (kind * BW_APPROX_BLOCKS_MAX + n + 1) * BW_GOLDEN64);
	const __u32 key_blocks = BW_ACQUIRE(approx->key_blocks);

	return (struct bw_probe){
		.state = state,
		.block = bw_scale(state >> 32, approx->blocks),
		.bits = key_blocks ? (approx->hashes + n) / key_blocks : 0,
	};
}

/* Steps Knuth's 64-bit linear congruential generator, and returns the next bit of the block. */
BW_INLINE __u32 bw_probe_next(__u64 *state, __u32 block_bits)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return bw_scale(*state >> 32, block_bits) % (BW_LINE_BYTES * 8);
}

/* Four bits tell nearly every absent key, and a test after each would only be mispredicted. */
BW_INLINE bool bw_approx_block_holds(const union bw_line *line, __u64 state, __u32 bits,
				     __u32 block_bits)
{
	__u32 all = line != NULL;

	for (__u64 four = 0; all & 1 && four < BW_APPROX_BITS_MAX / 4; four++) {
		BW_UNROLL(4)
		for (__u32 i = 0; i < 4; i++) {
			__u32 bit;

			/* Or clang 19 joins the two bounds into one that 6.1 cannot follow. */
			BW_OPAQUE(bits);
			if (!bits--)
				return all & 1;
			bit = bw_probe_next(&state, block_bits);
			all &= bw_shift_down(line->word[bit / 32], bit);
		}
	}
	return all & 1;
}

BW_INLINE bool bw_approx_test(const struct bw_view *view, const struct bw_approx *approx,
			      __u64 hash, enum bw_kind kind)
{
	for (__u64 n = 0; n < BW_APPROX_BLOCKS_MAX && n < approx->key_blocks; n++) {
		const struct bw_probe probe = bw_approx_probe(approx, hash, kind, n);

		if (!bw_approx_block_holds(bw_view_line(view, approx->line + probe.block),
					   probe.state, probe.bits, approx->block_bits))
			return false;
	}
	return true;
}
