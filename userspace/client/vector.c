// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/param.h>

#include "client/vector.h"

static int plain_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&bw_scalar_steps, &batch, filter, request);
}

enum bw_vector bw_vector_best(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512dq") &&
	    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
		return BW_VECTOR_AVX512;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return BW_VECTOR_AVX2;
#endif
	return BW_VECTOR_NONE;
}

int bw_vector_answer(enum bw_vector vector, const struct bw_filter *filter,
		     const struct bw_request *request)
{
	static __typeof__(plain_answer) *const answer[] = {
		[BW_VECTOR_NONE] = plain_answer,
#ifdef __x86_64__
		[BW_VECTOR_AVX2] = bw_avx2_answer,
		[BW_VECTOR_AVX512] = bw_avx512_answer,
#endif
	};
	int err = 0;

	for (__u32 done = 0; !err && done < request->count; done += BW_CHUNK) {
		const struct bw_request part = { request->format,
						 MIN(request->count - done, BW_CHUNK),
						 bw_request_key(request, done),
						 request->answers + done };

		err = answer[vector](filter, &part);
	}
	return err;
}
