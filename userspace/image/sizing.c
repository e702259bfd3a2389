// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/sizing.h"

#include <math.h>
#include <sys/param.h>

#include "base/message.h"
#include "filter/bloom.h"
#include "image/image.h"

#define BLOCK_BITS (BW_LINE_BYTES * 8)

/* Each further block is one more cache miss a key, so it is spent only to come this close. */
#define SIZE_OVER_CLASSIC 1.12

double classic_bits(double keys, double rate)
{
	return -keys * log(rate) / (M_LN2 * M_LN2);
}

uint32_t classic_hashes(double keys, double bits)
{
	return MAX(1, lround(MIN(bits / keys * M_LN2, UINT16_MAX)));
}

double classic_rate(double keys, double bits, uint32_t hashes)
{
	return pow(-expm1(-keys * hashes / bits), hashes);
}

static uint32_t block_hashes(const struct bw_approx *approx, uint32_t n)
{
	return bw_approx_probe(approx, 0, 0, n).bits;
}

/* The chance that no key sets any of @bits given bits of one block. */
static long double chance_all_clear(const struct bw_approx *approx, uint32_t bits)
{
	const long double miss = 1 - (long double)bits / approx->block_bits;
	long double logarithm = 0;

	/* In logarithms, because the sum that uses this cancels all but its last digits. */
	for (uint32_t n = 0; n < approx->key_blocks; n++)
		logarithm += log1pl((powl(miss, block_hashes(approx, n)) - 1) / approx->blocks);
	return approx->keys ? expl(logarithm * approx->keys) : 1;
}

/*
 * Exact for ideal hashing within a block. Its probes fall on d different bits with some chance, and
 * inclusion-exclusion gives the chance that d given bits are all set.
 */
static long double chance_block_holds(const struct bw_approx *approx, uint32_t probes,
				      const long double *all_clear)
{
	long double distinct[BW_APPROX_BITS_MAX + 1] = { 1 }, chance = 0;

	for (uint32_t thrown = 1; thrown <= probes; thrown++) {
		for (uint32_t d = thrown; d > 0; d--)
			distinct[d] =
				distinct[d - 1] +
				(distinct[d] * d - distinct[d - 1] * (d - 1)) / approx->block_bits;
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

double approx_model_rate(const struct bw_approx *approx)
{
	long double all_clear[BW_APPROX_BITS_MAX + 1] = { 0 }, rate = 1;
	const uint32_t most = block_hashes(approx, approx->key_blocks - 1);

	for (uint32_t bits = 0; bits <= MIN(most, approx->block_bits); bits++)
		all_clear[bits] = chance_all_clear(approx, bits);
	for (uint32_t n = 0; n < approx->key_blocks; n++)
		rate *= chance_block_holds(approx, block_hashes(approx, n), all_clear);
	return (double)rate;
}

/* The best filter of about @bits bits with this many blocks a key. @hashes 0 is left open. */
static struct bw_approx shape_of(uint64_t keys, uint64_t bits, uint32_t hashes, uint32_t key_blocks)
{
	const uint32_t most = key_blocks * BW_APPROX_BITS_MAX;
	struct bw_approx shape = {
		.blocks = howmany(bits, BLOCK_BITS),
		.hashes = hashes ?: MAX(MIN(classic_hashes(keys, bits), most), key_blocks),
		.key_blocks = key_blocks,
		.keys = keys,
	};

	shape.block_bits = howmany(bits, shape.blocks);
	while (!hashes && shape.hashes > key_blocks) {
		struct bw_approx fewer = shape;

		fewer.hashes--;
		if (approx_model_rate(&fewer) > approx_model_rate(&shape))
			break;
		shape = fewer;
	}
	return shape;
}

static struct bw_approx shape_for_rate(uint64_t keys, const struct approx_request *request,
				       uint32_t key_blocks)
{
	uint64_t low = MAX(classic_bits(keys, request->rate), 1), high = APPROX_BITS_MAX;

	while (high > low + low / 1024) {
		const uint64_t bits = MIN(low + (high - low) / 2, low + low / 4);
		const struct bw_approx shape = shape_of(keys, bits, request->hashes, key_blocks);

		if (approx_model_rate(&shape) <= request->rate)
			high = bits;
		else
			low = bits + 1;
	}
	return shape_of(keys, high, request->hashes, key_blocks);
}

struct bw_approx approx_shape(uint64_t keys, const struct approx_request *request)
{
	const uint32_t fewest = MAX(howmany(request->hashes, BW_APPROX_BITS_MAX), 1);
	const uint32_t most = MIN(request->hashes ?: UINT32_MAX, BW_APPROX_BLOCKS_MAX);
	struct bw_approx shape = { 0 };

	for (uint32_t key_blocks = fewest; key_blocks <= most; key_blocks++) {
		shape = request->bits ? shape_of(keys, request->bits, request->hashes, key_blocks) :
					shape_for_rate(keys, request, key_blocks);
		if (approx_bits(&shape) <=
		    SIZE_OVER_CLASSIC * classic_bits(keys, approx_model_rate(&shape)))
			break;
	}
	return shape;
}

int approx_check_shape(const struct bw_approx *shape, const struct approx_request *request)
{
	if (request->bits || approx_model_rate(shape) <= request->rate)
		return 0;
	return fail("that rate would take over 16 GiB for %llu keys; ask for a higher one%s",
		    shape->keys, request->hashes ? ", or leave out --hashes" : "");
}

/* @blocks[n] blocks have n of their @block_bits bits set. The mean of (share set)^@power. */
static double mean_power(const uint64_t *blocks, uint32_t block_bits, uint32_t power)
{
	double sum = 0, count = 0;

	for (uint32_t set = 0; set <= block_bits; set++) {
		sum += blocks[set] * pow((double)set / block_bits, power);
		count += blocks[set];
	}
	return count > 0 ? sum / count : 0;
}

struct fill approx_fill(const struct bw_view *view)
{
	const struct bw_approx *approx = &bw_view_header(view)->approx;
	const union bw_line *lines = view_extent(
		view, (struct bw_extent){ approx->line, approx->blocks }, sizeof(*lines));
	const uint32_t block_bits = MIN(approx->block_bits, BLOCK_BITS);
	struct fill fill = { approx_bits(approx), approx->hashes, 0, 1 };
	uint64_t blocks[BLOCK_BITS + 1] = { 0 };

	for (uint32_t i = 0; lines && i < approx->blocks; i++) {
		uint32_t set = 0;

		for (size_t word = 0; word < ARRAY_SIZE(lines->word); word += 2)
			set += __builtin_popcountll((uint64_t)lines[i].word[word] << 32 |
						    lines[i].word[word + 1]);
		blocks[set]++;
	}
	fill.share = mean_power(blocks, block_bits, 1);
	for (uint32_t n = 0; n < MIN(approx->key_blocks, BW_APPROX_BLOCKS_MAX); n++)
		fill.rate *= mean_power(blocks, block_bits, block_hashes(approx, n));
	return fill;
}

struct fill bloom_fill(const struct bw_view *view, const struct bw_bloom *bloom)
{
	uint64_t words[33] = { 0 };

	for (uint32_t i = 0; i < bloom->words; i++)
		words[__builtin_popcount(bw_view_word(view, bloom->line, i))]++;
	return (struct fill){ bloom->words * 32ULL, BW_BLOOM_HASHES, mean_power(words, 32, 1),
			      mean_power(words, 32, BW_BLOOM_HASHES) };
}

uint32_t approx_keys_per_packet(uint32_t kinds)
{
	const uint32_t hosts = 1U << BW_HOST4 | 1U << BW_HOST6;

	return kinds & hosts & kinds >> BW_TUPLE4 ? 2 : 1;
}
