/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The slower layout of the approximate filter, in which a key's bits fall anywhere in their lines.
 * Filter files of formats 2 and 3 have it, and cannot be converted, since they hold no keys. It
 * also takes any --bits and --hashes, which the rows of approx.h do not.
 */
#pragma once

#include "hash.h"
#include "view.h"

#define BW_SCATTER_BITS_MAX 16 /* of one key in one line */

/* One of a key's lines, and the generator of its bits there. */
struct bw_probe {
	__u64 state;
	__u32 line;
	__u32 bits;
};

BW_INLINE struct bw_probe bw_scatter_probe(const struct bw_approx *approx, __u64 hash,
					   enum bw_kind kind, __u32 n)
{
	const __u64 state = bw_mix(hash + (kind * BW_APPROX_LINES_MAX + n + 1) * BW_GOLDEN64);
	const __u32 key_lines = BW_ACQUIRE(approx->key_lines);

	return (struct bw_probe){
		.state = state,
		.line = bw_scale(state >> 32, approx->lines),
		.bits = key_lines ? (approx->hashes + n) / key_lines : 0,
	};
}

/* Steps Knuth's 64-bit linear congruential generator, and returns the next bit of the line. */
BW_INLINE __u32 bw_probe_next(__u64 *state, __u32 line_bits)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return bw_scale(*state >> 32, line_bits) % BW_LINE_BITS;
}

BW_INLINE bool bw_scatter_holds(const struct bw_view *view, const struct bw_approx *approx,
				__u64 hash, enum bw_kind kind)
{
	for (__u64 n = 0; n < BW_APPROX_LINES_MAX && n < approx->key_lines; n++) {
		struct bw_probe probe = bw_scatter_probe(approx, hash, kind, n);
		const union bw_line *line = bw_view_line(view, approx->line + probe.line);
		__u32 all = 1;

		if (!line)
			return false;
		for (__u64 i = 0; i < BW_SCATTER_BITS_MAX; i++) {
			__u32 bit;

			/* Or clang 19 joins the two bounds into one that 6.1 cannot follow. */
			BW_OPAQUE(probe.bits);
			if (!probe.bits--)
				break;
			bit = bw_probe_next(&probe.state, approx->line_bits);
			all &= bw_shift_down(line->word[bit / 32], bit);
			/* Four bits tell nearly every absent key. */
			if (i == 3 && !all)
				break;
		}
		if (!all)
			return false;
	}
	return true;
}
