// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/probes.h"

#include <sys/param.h>

#include "filter/bloom.h"

struct bit_row bit_row_of(const struct bw_view *image, bool approximate)
{
	const struct bw_header *header = bw_view_header(image);
	struct bit_row row = { .image = image, .approximate = approximate };

	if (header && approximate && header->approx.kinds)
		row.fill = approx_fill(image);
	else if (header && !approximate)
		row.fill = bloom_fill(image, &header->bloom);
	return row;
}

uint64_t bit_row_count(const struct bit_row *row, uint64_t first, uint64_t end)
{
	const struct bw_header *header = bw_view_header(row->image);
	const uint32_t start = row->approximate ? header->approx.line : header->bloom.line;
	const uint32_t line_bits = row->approximate ? header->approx.block_bits : BW_LINE_BYTES * 8;
	uint64_t set = 0;

	while (first < end) {
		const uint32_t bit = first % line_bits;
		const uint32_t run = MIN(MIN(32 - bit % 32, line_bits - bit), end - first);
		const uint32_t word = bw_view_word(row->image, start + first / line_bits, bit / 32);

		set += __builtin_popcount(word >> bit % 32 << (32 - run));
		first += run;
	}
	return set;
}

bool bit_row_serves(const struct bit_row *row, enum bw_kind kind)
{
	const struct bw_header *header = bw_view_header(row->image);

	return row->approximate ? header->approx.kinds & 1U << kind : header->table[kind].line;
}

uint32_t bit_row_probes(const struct bit_row *row, enum bw_kind kind, uint64_t hash,
			uint64_t probes[APPROX_HASHES_MAX])
{
	const struct bw_header *header = bw_view_header(row->image);
	const struct bw_approx *approx = &header->approx;
	uint32_t count = 0;

	for (; !row->approximate && count < BW_BLOOM_HASHES; count++)
		probes[count] = bw_scale(hash >> 32, header->bloom.words) * 32ULL +
				bw_bloom_bit(hash >> 32, count);
	for (uint32_t n = 0; row->approximate && n < approx->key_blocks; n++) {
		struct bw_probe probe = bw_approx_probe(approx, hash, kind, n);

		while (probe.bits--)
			probes[count++] = (uint64_t)probe.block * approx->block_bits +
					  bw_probe_next(&probe.state, approx->block_bits);
	}
	return count;
}
