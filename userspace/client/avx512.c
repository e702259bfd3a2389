// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "client/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET \
	__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi,bmi2,popcnt")))
#define LANES 16

typedef __u32 lanes __attribute__((vector_size(LANES * sizeof(__u32))));

static TARGET inline __u32 lanes_signs(lanes values)
{
	return _mm512_cmplt_epi32_mask((__m512i)values, _mm512_setzero_si512());
}

#define EIGHT(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

static TARGET inline void lanes_positions(__u64 bits, __u8 first, __u8 *to)
{
	typedef __u8 bytes __attribute__((vector_size(64)));
	const bytes numbers = { EIGHT(0),  EIGHT(8),  EIGHT(16), EIGHT(24),
				EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56) };

	_mm512_storeu_si512(to, _mm512_maskz_compress_epi8(bits, (__m512i)(numbers + first)));
}

static TARGET inline bool lanes_equal(const char *a, const char *b, __u32 length)
{
	const __mmask32 used = _bzhi_u32(~0U, length);

	if (BW_UNLIKELY(length > sizeof(__m256i)))
		return bw_text_equal(a, b, length);
	return !_mm256_cmpneq_epi8_mask(_mm256_maskz_loadu_epi8(used, a),
					_mm256_maskz_loadu_epi8(used, b));
}

#include "client/lanes.h"

TARGET int bw_avx512_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&lanes_steps, &batch, filter, request);
}
#endif
