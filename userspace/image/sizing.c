// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/sizing.h"

#include <math.h>
#include <sys/param.h>

#include "base/error.h"
#include "image/image.h"
#include "image/scatter.h"

/* Each further line is one more cache miss a key, so it is spent only to come this close. */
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

double approx_model_rate(const struct bw_approx *approx)
{
	return approx->scattered ? scatter_rate(approx) : bw_rows_rate(approx);
}

bool approx_must_scatter(const struct approx_request *request)
{
	const uint32_t hashes = request->hashes;
	const uint64_t lines = howmany(request->bits, BW_LINE_BITS);

	if (lines &&
	    (howmany(request->bits, lines) < BW_LINE_BITS || hashes > lines * BW_ROW_WORDS))
		return true;
	return hashes != BW_HALF_WORDS &&
	       (hashes % BW_ROW_WORDS || hashes > BW_APPROX_LINES_MAX * BW_ROW_WORDS);
}

/* The filter of about @bits bits that has @approx's keys, layout, lines a key and k. */
static struct bw_approx with_bits(struct bw_approx approx, uint64_t bits)
{
	approx.lines = MAX(howmany(bits, BW_LINE_BITS), approx.scattered ? 1U : approx.key_lines);
	approx.line_bits = approx.scattered ? howmany(bits, approx.lines) : BW_LINE_BITS;
	approx.rows = approx.scattered ? 0 : approx.lines / approx.key_lines;
	if (approx.hashes)
		return approx;

	/* A scattered filter's k was left open. The best is a little below the classic one. */
	approx.hashes =
		MIN(classic_hashes(approx.keys, bits), approx.key_lines * BW_SCATTER_BITS_MAX);
	approx.hashes = MAX(approx.hashes, approx.key_lines);
	while (approx.hashes > approx.key_lines) {
		struct bw_approx fewer = approx;

		fewer.hashes--;
		if (scatter_rate(&fewer) > scatter_rate(&approx))
			break;
		approx = fewer;
	}
	return approx;
}

/* Likewise, with the fewest bits that reach @rate. */
static struct bw_approx with_rate(struct bw_approx approx, double rate)
{
	uint64_t low = MAX(classic_bits(approx.keys, rate), 1), high = APPROX_BITS_MAX;

	while (high > low + low / 1024) {
		const uint64_t bits = MIN(low + (high - low) / 2, low + low / 4);
		const struct bw_approx tried = with_bits(approx, bits);

		if (approx_model_rate(&tried) <= rate)
			high = bits;
		else
			low = bits + 1;
	}
	return with_bits(approx, high);
}

/* Writes the ways to meet @request but for their size, the quickest first. Returns how many. */
static size_t list_choices(uint64_t keys, const struct approx_request *request,
			   struct bw_approx choices[BW_APPROX_LINES_MAX + 1])
{
	const bool scattered = approx_must_scatter(request);
	const uint32_t pinned = request->hashes;
	size_t count = 0;

	if (!scattered && (!pinned || pinned == BW_HALF_WORDS))
		choices[count++] =
			(struct bw_approx){ .hashes = BW_HALF_WORDS, .key_lines = 1, .keys = keys };
	for (uint32_t lines = 1; lines <= BW_APPROX_LINES_MAX; lines++) {
		const uint32_t hashes = scattered ? pinned : lines * BW_ROW_WORDS;

		if (pinned &&
		    (hashes != pinned || pinned < lines || pinned > lines * BW_SCATTER_BITS_MAX))
			continue;
		if (!scattered && request->bits && howmany(request->bits, BW_LINE_BITS) < lines)
			break;
		choices[count++] = (struct bw_approx){
			.hashes = hashes, .key_lines = lines, .scattered = scattered, .keys = keys
		};
	}
	return count;
}

struct bw_approx approx_plan(uint64_t keys, const struct approx_request *request)
{
	struct bw_approx choices[BW_APPROX_LINES_MAX + 1], best = { 0 };
	const size_t count = list_choices(keys, request, choices);
	double best_needed = 0;

	for (size_t i = 0; i < count; i++) {
		const struct bw_approx approx = request->bits ?
							with_bits(choices[i], request->bits) :
							with_rate(choices[i], request->rate);
		const double rate = request->bits ? approx_model_rate(&approx) : request->rate;
		/* The share of its bits with which the classic filter would do as well. */
		const double needed = classic_bits(keys, rate) / (double)approx_bits(&approx);

		if (needed * SIZE_OVER_CLASSIC >= 1)
			return approx;
		if (!i || needed > best_needed) {
			best = approx;
			best_needed = needed;
		}
	}
	return best;
}

int approx_check_plan(const struct bw_approx *approx, const struct approx_request *request,
		      struct error *error)
{
	if (request->bits || approx_model_rate(approx) <= request->rate)
		return 0;
	return error_fail(error,
			  "that rate would take over 16 GiB for %llu keys; ask for a higher one%s",
			  approx->keys, request->hashes ? ", or leave out --hashes" : "");
}

/* @parts[n] parts have n of their @part_bits bits set. The mean of (share set)^@power. */
static double mean_power(const uint64_t *parts, uint32_t part_bits, uint32_t power)
{
	double sum = 0, count = 0;

	for (uint32_t set = 0; set <= part_bits; set++) {
		sum += parts[set] * pow((double)set / part_bits, power);
		count += parts[set];
	}
	return count > 0 ? sum / count : 0;
}

/* The chance that an absent key passes one bank, whose rows start at @row. */
static double bank_rate(const struct bw_approx *approx, const union bw_line *row)
{
	const uint32_t width = bw_row_width(approx);
	double sum = 0;

	for (const union bw_line *end = row + approx->rows; row < end; row++) {
		for (uint32_t first = 0; first < BW_ROW_WORDS; first += width) {
			uint64_t passing = 1;

			for (uint32_t word = first; word < first + width; word++)
				passing *= __builtin_popcountll(row->row[word]);
			sum += (double)passing;
		}
	}
	return sum / pow(64, width) * width / BW_ROW_WORDS / approx->rows;
}

struct fill approx_fill(const struct bw_view *view)
{
	const struct bw_approx *approx = &bw_view_header(view)->approx;
	const union bw_line *lines = view->base + approx->line;
	struct fill fill = { approx_bits(approx), approx->hashes, 0, 1 };
	uint64_t by_bits_set[BW_LINE_BITS + 1] = { 0 };

	if (!view_approx_is_sound(view))
		return fill;
	for (uint32_t i = 0; i < approx->lines; i++) {
		uint32_t set = 0;

		for (uint32_t word = 0; word < BW_ROW_WORDS; word++)
			set += __builtin_popcountll(lines[i].row[word]);
		by_bits_set[set]++;
	}
	fill.share = mean_power(by_bits_set, approx->line_bits, 1);
	for (uint32_t n = 0; n < approx->key_lines; n++)
		fill.rate *= approx->scattered ?
				     mean_power(by_bits_set, approx->line_bits,
						scatter_line_hashes(approx, n)) :
				     bank_rate(approx, lines + (size_t)n * approx->rows);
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
