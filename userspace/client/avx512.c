// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "client/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,bmi,bmi2,popcnt")))
#define LANES 16

typedef __u32 lanes __attribute__((vector_size(LANES * sizeof(__u32))));

static TARGET inline __u32 lanes_signs(lanes values)
{
	return _mm512_cmplt_epi32_mask((__m512i)values, _mm512_setzero_si512());
}

#include "client/lanes.h"

TARGET int bw_avx512_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&lanes_steps, &batch, filter, request);
}
#endif
