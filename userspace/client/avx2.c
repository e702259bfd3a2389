// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "client/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define LANES 8

typedef __u32 lanes __attribute__((vector_size(LANES * sizeof(__u32))));

static TARGET inline lanes lanes_load(const __be32 *addr)
{
	const __m128i swap = _mm_set_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);

	return (lanes)_mm256_shuffle_epi8(_mm256_loadu_si256((const void *)addr),
					  _mm256_broadcastsi128_si256(swap));
}

static TARGET inline lanes lanes_gather(const __u32 *words, lanes index)
{
	return (lanes)_mm256_i32gather_epi32((const int *)words, (__m256i)index, sizeof(*words));
}

static TARGET inline lanes lanes_scale(lanes hash, __u32 range)
{
	const __m256i by = _mm256_set1_epi32(range);
	const __m256i even = _mm256_mul_epu32((__m256i)hash, by);
	const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64((__m256i)hash, 32), by);

	return (lanes)_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xaa);
}

/* AVX2 cannot compress lanes, so the bytes of a word are compressed into a permutation. */
static TARGET inline __u32 lanes_pick(lanes odd, lanes values, __u32 *out)
{
	const __u32 mask = _mm256_movemask_ps((__m256)(odd << 31));
	const __u64 order =
		_pext_u64(0x0706050403020100, _pdep_u64(mask, 0x0101010101010101) * 0xff);
	const __m256i permutation = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(order));

	_mm256_storeu_si256((void *)out, _mm256_permutevar8x32_epi32((__m256i)values, permutation));
	return __builtin_popcount(mask);
}

#include "client/lanes.h"

TARGET void bw_avx2_answer(const struct bw_filter *filter, struct bw_keys4 keys,
			   struct bloomwall_answer *answers)
{
	struct bw_batch4 batch;

	bw_answer_ipv4(&lanes_steps, &batch, filter, keys, answers);
}
#endif
