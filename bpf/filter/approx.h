/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The Bloom filter that stands alone under --approximate: hashing, testing, adding and sizing.
 *
 * A Bloom filter stores no keys. A key sets k of its m bits, chosen by the key's hash. If any of a
 * key's bits is clear, that key was never added. If all are set, it probably was: other keys may
 * have set them, and the chance of that is the rate of false positives.
 *
 * The classic filter puts the k bits anywhere, and pays a cache miss for each. This one is a table
 * of rows, each a cache line of eight 64-bit words. The hash picks one row, and one bit in
 * each of its words:
 *
 *	        word 0    word 1    word 2          word 7
 *	row r  [..1.....][......1.][1.......] ... [...1....]
 *
 * So a test is one cache miss, and eight shifts of which none waits for another. The price is that
 * chance gives some rows more keys than others, so the same rate takes up to 12% more bits.
 *
 * Eight bits suit rates from 2e-2 to 6e-4. For a higher rate, a key takes only one half of its row,
 * and k is 4. For a lower one there are up to four such tables, the banks, and a key has a row in
 * each, so that their rates multiply. Nearly every absent key fails in the first bank, which leaves
 * the others out of the cache.
 */
#pragma once

#include "scatter.h"

#define BW_ROW_WORDS 8
#define BW_HALF_WORDS 4
#define BW_PLACE_BITS 6 /* name one bit of a word */

/* Spreads a number that stands for a key over all 64 bits, however regular the keys are. */
BW_INLINE __u64 bw_rows_hash(__u64 key, enum bw_kind kind, __u64 seed)
{
	return bw_stir(key ^ (seed + kind * BW_GOLDEN64));
}

/* @kind is any but BW_TEXT. */
BW_INLINE __u64 bw_rows_hash_flow(const struct bw_header *header, const struct bw_flow *flow,
				  enum bw_kind kind)
{
	const __u64 key =
		kind == BW_HOST4 ? flow->src.word[0] : bw_key_exact(header, flow, kind).hash;

	return bw_rows_hash(key, kind, header->seed);
}

/* The line of a key's row in @bank, from the start of the filter. */
BW_INLINE __u32 bw_row_line(const struct bw_approx *approx, __u32 bank, __u64 hash)
{
	return bank * approx->rows + bw_scale(hash >> 32, approx->rows);
}

/*
 * The places of the key's bits in that row: BW_PLACE_BITS for each word, from the bottom. The
 * result also serves as the key's hash in the next bank.
 */
BW_INLINE __u64 bw_row_places(__u64 hash)
{
	return bw_fold(hash) * BW_GOLDEN64;
}

/* The first word in which a key has a bit, and how many words in a row have one. */
BW_INLINE __u64 bw_row_first(const struct bw_approx *approx, __u64 places)
{
	return approx->hashes < BW_ROW_WORDS ? (places >> 63) * BW_HALF_WORDS : 0;
}

BW_INLINE __u32 bw_row_width(const struct bw_approx *approx)
{
	return approx->hashes < BW_ROW_WORDS ? BW_HALF_WORDS : BW_ROW_WORDS;
}

/* The lowest bit of the result tells whether the key's bit is set in each of @count words. */
BW_INLINE __u64 bw_words_hold(const __u64 *word, __u32 count, __u64 places)
{
	__u64 all = 1;

	BW_UNROLL(BW_ROW_WORDS)
	for (__u32 i = 0; i < count; i++, places >>= BW_PLACE_BITS) {
		/* Or the compiler works out all eight places first, and runs out of registers. */
		__asm__("" : "+r"(places), "+r"(all));
		all &= bw_shift_down64(word[i], places);
	}
	return all;
}

BW_INLINE bool bw_row_holds(const struct bw_approx *approx, const union bw_line *row, __u64 places)
{
	if (BW_LIKELY(bw_row_width(approx) == BW_ROW_WORDS))
		return bw_words_hold(row->row, BW_ROW_WORDS, places);
	return bw_words_hold(row->row + bw_row_first(approx, places), BW_HALF_WORDS, places);
}

/* Tests a key's row in @bank, and moves @hash on to the next. */
BW_INLINE bool bw_bank_holds(const struct bw_view *view, const struct bw_approx *approx, __u32 bank,
			     __u64 *hash)
{
	const union bw_line *row =
		bw_view_line(view, approx->line + bw_row_line(approx, bank, *hash));

	*hash = bw_row_places(*hash);
	return BW_LIKELY(row) && bw_row_holds(approx, row, *hash);
}

BW_INLINE bool bw_rows_hold(const struct bw_view *view, const struct bw_approx *approx, __u64 hash)
{
	bool holds = bw_bank_holds(view, approx, 0, &hash);

	if (BW_LIKELY(approx->key_lines <= 1))
		return holds;
	for (__u64 bank = 1; holds && bank < BW_APPROX_LINES_MAX && bank < approx->key_lines;
	     bank++)
		holds = bw_bank_holds(view, approx, bank, &hash);
	return holds;
}

/* These two serve a filter in rows and a scattered one alike. */
BW_INLINE __u64 bw_approx_hash(const struct bw_header *header, const struct bw_flow *flow,
			       enum bw_kind kind)
{
	if (BW_UNLIKELY(header->approx.scattered))
		return bw_key_flow(flow, kind, header->seed).hash;
	return bw_rows_hash_flow(header, flow, kind);
}

BW_INLINE bool bw_approx_holds(const struct bw_view *view, const struct bw_approx *approx,
			       __u64 hash, enum bw_kind kind)
{
	if (BW_UNLIKELY(approx->scattered))
		return bw_scatter_holds(view, approx, hash, kind);
	return bw_rows_hold(view, approx, hash);
}

/* Only the command builds filters. */
#if !defined(__bpf__) && !defined(__KERNEL__)

/* @lines are the filter's. */
static inline void bw_rows_add(const struct bw_approx *approx, union bw_line *lines, __u64 hash)
{
	for (__u32 bank = 0; bank < approx->key_lines; bank++) {
		__u64 *word = lines[bw_row_line(approx, bank, hash)].row;

		hash = bw_row_places(hash);
		word += bw_row_first(approx, hash);
		for (__u32 i = 0; i < bw_row_width(approx); i++)
			word[i] |= 1ULL << (hash >> i * BW_PLACE_BITS) % 64;
	}
}

/*
 * The rate to expect once the filter holds @approx->keys keys. The builder gives a filter the
 * fewest rows for which this is low enough.
 *
 * After n keys have chosen the same words, a given bit of one word is still clear with the chance
 * (63/64)^n, and an absent key passes if its bit is set in each word. n follows Poisson's law.
 */
static inline double bw_rows_rate(const struct bw_approx *approx)
{
	const __u32 width = bw_row_width(approx);
	const double mean = (double)approx->keys * width / BW_ROW_WORDS / approx->rows;
	double weight = 1, weights = 0, passing = 0, clear = 1, rate = 1;

	/* Hardly a bit is clear then, and the weights would overflow. */
	if (mean > 600)
		return 1;
	for (__u32 n = 0; n < 2 * mean + 64; n++) {
		double passes = weight;

		for (__u32 word = 0; word < width; word++)
			passes *= 1 - clear;
		passing += passes;
		weights += weight;
		weight *= mean / (n + 1);
		clear *= 63.0 / 64;
	}
	for (__u32 bank = 0; bank < approx->key_lines; bank++)
		rate *= passing / weights;
	return rate;
}
#endif
