/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The Bloom filter before an exact table, which clears most absent keys with one load. All of a
 * key's bits are in one word. That costs a rate of about 3%, which the table then makes up for.
 */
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
