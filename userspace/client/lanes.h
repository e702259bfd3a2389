/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps of filter/steps.h for vectors of any width. The file that includes this defines TARGET,
 * LANES, the type `lanes`, and these:
 *
 *   lanes_signs(values)            a mask of the lanes whose top bit is set
 *   lanes_numbers(mask)            the numbers of the lanes of the mask, at the front
 *   lanes_compress(values, mask)   the lanes of the mask, moved to the front
 */
#pragma once

static TARGET inline lanes lanes_load(const __u32 *words)
{
	lanes loaded;

	memcpy(&loaded, words, sizeof(loaded));
	return loaded;
}

/* Keeps as many of @values as @mask has bits, and returns their end. */
static TARGET inline __u32 *lanes_append(__u32 *to, lanes values, __u32 mask)
{
	memcpy(to, &values, sizeof(values));
	return to + __builtin_popcountll(mask);
}

/* The masks come first, so that no load has to wait to learn where a store goes. */
static TARGET __u32 lanes_pick(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked)
{
	const size_t vectors = count / LANES + 1;
	__u32 masks[BW_CHUNK / LANES + 1], *next = picked;
	lanes first = { 0 };

	for (size_t i = 0; i < vectors; i++)
		masks[i] = lanes_signs(lanes_load(odd + i * LANES) << 31);
	masks[count / LANES] &= (1U << count % LANES) - 1;
	if (values) {
		for (size_t i = 0; i < vectors; i++)
			next = lanes_append(
				next, lanes_compress(lanes_load(values + i * LANES), masks[i]),
				masks[i]);
	} else {
		for (size_t i = 0; i < vectors; i++, first += LANES)
			next = lanes_append(next, first + lanes_numbers(masks[i]), masks[i]);
	}
	return next - picked;
}

/* Plain loads are faster than the gather instructions, on some processors by far. */
static TARGET inline void lanes_gather(const __u32 *array, const __u32 *index, __u32 shift,
				       __u32 *to)
{
#define AT(i) _mm256_broadcast_ss((const void *)&array[index[i] >> shift])
#define PAIR(i) _mm256_blend_ps(AT(i), AT((i) + 1), 0xaa)
	_mm256_storeu_ps((void *)to,
			 _mm256_blend_ps(_mm256_blend_ps(PAIR(0), PAIR(2), 0xcc),
					 _mm256_blend_ps(PAIR(4), PAIR(6), 0xcc), 0xf0));
#undef PAIR
#undef AT
}

/* bw_node_descend(), with one comparison for the whole node. */
static TARGET inline __u32 lanes_child(const struct bw_node *node, __u32 value)
{
	const __m256i last = _mm256_load_si256((const void *)node->last);
	const __m256i later = _mm256_max_epu32(last, _mm256_set1_epi32(value));
	const __u32 serving = _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(later, last));

	return node->ref[__builtin_ctz(serving | 1 << (BW_NODE_WAYS - 1))];
}

/* bw_wide_rank(), likewise. */
static TARGET inline __u64 lanes_rank(const __u64 *slot, __u64 wanted)
{
	const __m256i differences =
		_mm256_sub_epi64(_mm256_load_si256((const void *)slot), _mm256_set1_epi64x(wanted));

	return __builtin_popcountll(_mm256_movemask_pd((__m256d)differences) & 7);
}

/* Four words of a row, and above them those of the fourth row after it. */
static TARGET inline __m256 two_rows(const char *row, size_t stride)
{
	return _mm256_loadu2_m128((const void *)(row + 4 * stride), (const void *)row);
}

static TARGET inline void lanes_transpose(const char *rows, size_t stride, __u32 count,
					  __u32 (*columns)[BW_COLUMN])
{
	__u32 i;

	for (i = 0; i + 8 <= count; i += 8) {
		const char *row = rows + i * stride;
		const __m256 a = two_rows(row, stride), b = two_rows(row + stride, stride);
		const __m256 c = two_rows(row + 2 * stride, stride);
		const __m256 d = two_rows(row + 3 * stride, stride);
		const __m256 low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
		const __m256 low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);

		_mm256_store_ps((void *)&columns[0][i], _mm256_shuffle_ps(low_ab, low_cd, 0x44));
		_mm256_store_ps((void *)&columns[1][i], _mm256_shuffle_ps(low_ab, low_cd, 0xee));
		_mm256_store_ps((void *)&columns[2][i], _mm256_shuffle_ps(high_ab, high_cd, 0x44));
		_mm256_store_ps((void *)&columns[3][i], _mm256_shuffle_ps(high_ab, high_cd, 0xee));
	}
	bw_transpose_from(i, rows, stride, count, columns);
}

static const struct bw_steps lanes_steps = { lanes_pick, lanes_gather, lanes_child, lanes_rank,
					     lanes_transpose };
