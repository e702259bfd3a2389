// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/probes.h"

#include <sys/param.h>

#include "filter/bloom.h"

struct bit_strip bit_strip_of(const struct bw_view *image, bool approximate)
{
	const struct bw_header *header = bw_view_header(image);
	struct bit_strip strip = { .image = image, .approximate = approximate };

	if (header && approximate && header->approx.kinds)
		strip.fill = approx_fill(image);
	else if (header && !approximate)
		strip.fill = bloom_fill(image, &header->bloom);
	return strip;
}

uint64_t bit_strip_count(const struct bit_strip *strip, uint64_t first, uint64_t end)
{
	const struct bw_header *header = bw_view_header(strip->image);
	const uint32_t start = strip->approximate ? header->approx.line : header->bloom.line;
	const uint32_t line_bits = strip->approximate ? header->approx.line_bits : BW_LINE_BITS;
	uint64_t set = 0;

	while (first < end) {
		const uint32_t bit = first % line_bits;
		const uint32_t run = MIN(MIN(32 - bit % 32, line_bits - bit), end - first);
		const uint32_t word =
			bw_view_word(strip->image, start + first / line_bits, bit / 32);

		set += __builtin_popcount(word >> bit % 32 << (32 - run));
		first += run;
	}
	return set;
}

bool bit_strip_serves(const struct bit_strip *strip, enum bw_kind kind)
{
	const struct bw_header *header = bw_view_header(strip->image);

	return strip->approximate ? header->approx.kinds & 1U << kind : header->table[kind].line;
}

static uint32_t scattered_probes(const struct bw_approx *approx, enum bw_kind kind, uint64_t hash,
				 uint64_t *probes)
{
	uint32_t count = 0;

	for (uint32_t n = 0; n < approx->key_lines; n++) {
		struct bw_probe probe = bw_scatter_probe(approx, hash, kind, n);

		while (probe.bits--)
			probes[count++] = (uint64_t)probe.line * approx->line_bits +
					  bw_probe_next(&probe.state, approx->line_bits);
	}
	return count;
}

static uint32_t probes_in_rows(const struct bw_approx *approx, uint64_t hash, uint64_t *probes)
{
	uint32_t count = 0;

	for (uint32_t bank = 0; bank < approx->key_lines; bank++) {
		uint64_t word = (uint64_t)bw_row_line(approx, bank, hash) * BW_ROW_WORDS;

		hash = bw_row_places(hash);
		word += bw_row_first(approx, hash);
		for (uint32_t i = 0; i < bw_row_width(approx); i++)
			probes[count++] = (word + i) * 64 + (hash >> i * BW_PLACE_BITS) % 64;
	}
	return count;
}

uint32_t bit_strip_probes(const struct bit_strip *strip, enum bw_kind kind, uint64_t hash,
			  uint64_t probes[APPROX_HASHES_MAX])
{
	const struct bw_header *header = bw_view_header(strip->image);

	if (strip->approximate && header->approx.scattered)
		return scattered_probes(&header->approx, kind, hash, probes);
	if (strip->approximate)
		return probes_in_rows(&header->approx, hash, probes);
	for (uint32_t n = 0; n < BW_BLOOM_HASHES; n++)
		probes[n] = bw_scale(hash >> 32, header->bloom.words) * 32ULL +
			    bw_bloom_bit(hash >> 32, n);
	return BW_BLOOM_HASHES;
}
