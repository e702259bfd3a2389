// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/param.h>

#include "client/vector.h"

static void plain_answer(const struct bw_filter *filter, struct bw_keys4 keys,
			 struct bloomwall_answer *answers)
{
	struct bw_batch4 batch;

	bw_answer_ipv4(&bw_plain_steps, &batch, filter, keys, answers);
}

enum bw_vector bw_vector_best(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw"))
		return BW_VECTOR_AVX512;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return BW_VECTOR_AVX2;
#endif
	return BW_VECTOR_NONE;
}

void bw_vector_answer(enum bw_vector vector, const struct bw_filter *filter, const __be32 *addr,
		      __u32 count, struct bloomwall_answer *answers)
{
	static __typeof__(plain_answer) *const answer[] = {
		[BW_VECTOR_NONE] = plain_answer,
#ifdef __x86_64__
		[BW_VECTOR_AVX2] = bw_avx2_answer,
		[BW_VECTOR_AVX512] = bw_avx512_answer,
#endif
	};

	for (__u32 done = 0; done < count; done += BW_CHUNK) {
		const struct bw_keys4 keys = { addr + done, MIN(count - done, BW_CHUNK) };

		answer[vector](filter, keys, answers + done);
	}
}
