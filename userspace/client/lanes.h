/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps of batch/steps.h for vectors of any width. The file that includes this defines TARGET,
 * LANES, the type `lanes`, and three functions:
 *  - lanes_signs(): a mask of the lanes whose top bit is set;
 *  - lanes_positions(): writes @first plus the number of each set bit, in at most 64 bytes;
 *  - lanes_equal(): as bw_text_equal().
 */
#pragma once

static TARGET inline lanes lanes_load(const __u32 *words)
{
	lanes loaded;

	memcpy(&loaded, words, sizeof(loaded));
	return loaded;
}

/* A bit for each of 64 elements from @first on that is odd, and comes before @count. */
static TARGET inline __u64 lanes_odd(const __u32 *words, size_t first, size_t count)
{
	__u64 bits = 0;

	BW_UNROLL(8)
	for (size_t i = 0; i < 64; i += LANES)
		bits |= (__u64)lanes_signs(lanes_load(words + first + i) << 31) << i;
	return _bzhi_u64(bits, count - first < 64 ? count - first : 64);
}

static TARGET __u32 lanes_pick(const __u32 *odd, __u32 count, __u8 *at)
{
	__u8 *next = at;

	for (size_t first = 0; first < count; first += 64) {
		const __u64 bits = lanes_odd(odd, first, count);

		lanes_positions(bits, first, next);
		next += __builtin_popcountll(bits);
	}
	return next - at;
}

/* Plain loads are faster than the gather instructions, on some processors by far. */
static TARGET inline void lanes_gather(const __u32 *array, const __u32 *index, __u32 *to)
{
#define AT(i) _mm256_broadcast_ss((const void *)&array[index[i]])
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

/* Of the bit that @places names in each of four words, those that are clear. */
static TARGET inline __m256i lanes_missing(const __u64 *words, __m256i places)
{
	const __m256i bits = _mm256_sllv_epi64(_mm256_set1_epi64x(1), places & 63);

	return _mm256_andnot_si256(_mm256_load_si256((const void *)words), bits);
}

/* bw_row_holds(), likewise. */
static TARGET inline bool lanes_holds(const struct bw_approx *approx, const union bw_line *row,
				      __u64 places)
{
	const __m256i shifts = (__m256i){ 0, 1, 2, 3 } * BW_PLACE_BITS;
	const __m256i low = _mm256_srlv_epi64(_mm256_set1_epi64x(places), shifts);
	__m256i missing;

	if (BW_LIKELY(bw_row_width(approx) == BW_ROW_WORDS))
		missing = lanes_missing(row->row, low) |
			  lanes_missing(row->row + BW_HALF_WORDS,
					_mm256_srli_epi64(low, BW_HALF_WORDS * BW_PLACE_BITS));
	else
		missing = lanes_missing(row->row + bw_row_first(approx, places), low);
	return _mm256_testz_si256(missing, missing);
}

/* Four words of a row, and above them those of the fourth row after it. */
static TARGET inline __m256 two_rows(const char *row, size_t stride)
{
	return _mm256_loadu2_m128((const void *)(row + 4 * stride), (const void *)row);
}

static TARGET inline void lanes_transpose(const char *rows, size_t stride, __u32 *first_column)
{
	const __m256 a = two_rows(rows, stride), b = two_rows(rows + stride, stride);
	const __m256 c = two_rows(rows + 2 * stride, stride),
		     d = two_rows(rows + 3 * stride, stride);
	const __m256 low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
	const __m256 low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);
	float(*columns)[BW_COLUMN] = (void *)first_column;

	_mm256_store_ps(columns[0], _mm256_shuffle_ps(low_ab, low_cd, 0x44));
	_mm256_store_ps(columns[1], _mm256_shuffle_ps(low_ab, low_cd, 0xee));
	_mm256_store_ps(columns[2], _mm256_shuffle_ps(high_ab, high_cd, 0x44));
	_mm256_store_ps(columns[3], _mm256_shuffle_ps(high_ab, high_cd, 0xee));
}

static const struct bw_steps lanes_steps = { lanes_pick,      lanes_gather, lanes_child, lanes_rank,
					     lanes_transpose, lanes_equal,  lanes_holds };
