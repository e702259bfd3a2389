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

#include "client/lanes.h"

TARGET int bw_avx2_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&lanes_steps, &batch, filter, request);
}
#endif
