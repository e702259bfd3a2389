// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "client/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define LANES 8

typedef __u32 lanes __attribute__((vector_size(LANES * sizeof(__u32))));

static TARGET inline __u32 lanes_signs(lanes values)
{
	return _mm256_movemask_ps((__m256)values);
}

/* AVX2 cannot compress lanes, so the bytes of a word are compressed into a permutation. */
static TARGET inline lanes lanes_compress(lanes values, __u32 mask)
{
	const __u64 bytes = _pdep_u64(mask, 0x0101010101010101) * 0xff;
	const __m128i order = _mm_cvtsi64_si128(_pext_u64(0x0706050403020100, bytes));

	return (lanes)_mm256_permutevar8x32_epi32((__m256i)values, _mm256_cvtepu8_epi32(order));
}

#include "client/lanes.h"

TARGET int bw_avx2_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&lanes_steps, &batch, filter, request);
}
#endif
