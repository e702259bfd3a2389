// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/scatter.h"

#include <math.h>
#include <sys/param.h>

void scatter_add(const struct bw_approx *approx, union bw_line *lines, uint64_t hash,
		 enum bw_kind kind)
{
	for (uint32_t n = 0; n < approx->key_lines; n++) {
		struct bw_probe probe = bw_scatter_probe(approx, hash, kind, n);

		while (probe.bits--) {
			const uint32_t bit = bw_probe_next(&probe.state, approx->line_bits);

			lines[probe.line].word[bit / 32] |= 1U << bit % 32;
		}
	}
}

/* The chance that no key sets any of @bits given bits of one line. */
static long double chance_all_clear(const struct bw_approx *approx, uint32_t bits)
{
	const long double miss = 1 - (long double)bits / approx->line_bits;
	long double logarithm = 0;

	/* In logarithms, because the sum that uses this cancels all but its last digits. */
	for (uint32_t n = 0; n < approx->key_lines; n++)
		logarithm +=
			log1pl((powl(miss, scatter_line_hashes(approx, n)) - 1) / approx->lines);
	return approx->keys ? expl(logarithm * approx->keys) : 1;
}

/*
 * Exact for ideal hashing within a line. Its probes fall on d different bits with some chance, and
 * inclusion-exclusion gives the chance that d given bits are all set.
 */
static long double chance_line_holds(const struct bw_approx *approx, uint32_t probes,
				     const long double *all_clear)
{
	long double distinct[BW_SCATTER_BITS_MAX + 1] = { 1 }, chance = 0;

	for (uint32_t thrown = 1; thrown <= probes; thrown++) {
		for (uint32_t d = thrown; d > 0; d--)
			distinct[d] =
				distinct[d - 1] +
				(distinct[d] * d - distinct[d - 1] * (d - 1)) / approx->line_bits;
		distinct[0] = 0;
	}
	for (uint32_t d = 0; d <= probes; d++) {
		long double term = distinct[d];

		for (uint32_t i = 0; i <= d; i++) {
			chance += term * all_clear[i];
			term *= -(long double)(d - i) / (i + 1);
		}
	}
	return MAX(chance, 0);
}

double scatter_rate(const struct bw_approx *approx)
{
	long double all_clear[BW_SCATTER_BITS_MAX + 1] = { 0 }, rate = 1;
	const uint32_t most = scatter_line_hashes(approx, approx->key_lines - 1);

	for (uint32_t bits = 0; bits <= MIN(most, approx->line_bits); bits++)
		all_clear[bits] = chance_all_clear(approx, bits);
	for (uint32_t n = 0; n < approx->key_lines; n++)
		rate *= chance_line_holds(approx, scatter_line_hashes(approx, n), all_clear);
	return (double)rate;
}
