// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "client/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,bmi,bmi2,popcnt")))
#define LANES 16

typedef __u32 lanes __attribute__((vector_size(LANES * sizeof(__u32))));

static TARGET inline lanes lanes_load(const __be32 *addr)
{
	const __m512i swap = _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);

	return (lanes)_mm512_shuffle_epi8(_mm512_loadu_si512(addr), swap);
}

static TARGET inline lanes lanes_gather(const __u32 *words, lanes index)
{
	return (lanes)_mm512_i32gather_epi32((__m512i)index, words, sizeof(*words));
}

static TARGET inline lanes lanes_scale(lanes hash, __u32 range)
{
	const __m512i by = _mm512_set1_epi32(range);
	const __m512i even = _mm512_mul_epu32((__m512i)hash, by);
	const __m512i odd = _mm512_mul_epu32(_mm512_srli_epi64((__m512i)hash, 32), by);

	return (lanes)_mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 32), odd);
}

static TARGET inline __u32 lanes_pick(lanes odd, lanes values, __u32 *out)
{
	const __mmask16 mask = _mm512_test_epi32_mask((__m512i)odd, _mm512_set1_epi32(1));

	_mm512_storeu_si512(out, _mm512_maskz_compress_epi32(mask, (__m512i)values));
	return __builtin_popcount(mask);
}

#include "client/lanes.h"

TARGET void bw_avx512_answer(const struct bw_filter *filter, struct bw_keys4 keys,
			     struct bloomwall_answer *answers)
{
	struct bw_batch4 batch;

	bw_answer_ipv4(&lanes_steps, &batch, filter, keys, answers);
}
#endif
