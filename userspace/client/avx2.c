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

/* For each mask of eight bits, the numbers of those that are set, a byte each. */
#define BIT(mask, n) (((mask) >> (n)&1ULL) * (n) << 8 * __builtin_popcount((mask) % (1 << (n))))
#define BITS(m) (BIT(m, 1) | BIT(m, 2) | BIT(m, 3) | BIT(m, 4) | BIT(m, 5) | BIT(m, 6) | BIT(m, 7))
#define BITS4(m) BITS(m), BITS((m) + 1), BITS((m) + 2), BITS((m) + 3)
#define BITS16(m) BITS4(m), BITS4((m) + 4), BITS4((m) + 8), BITS4((m) + 12)
#define BITS64(m) BITS16(m), BITS16((m) + 16), BITS16((m) + 32), BITS16((m) + 48)
static const __u64 bits_of[256] = { BITS64(0), BITS64(64), BITS64(128), BITS64(192) };

static TARGET inline void lanes_positions(__u64 bits, __u8 first, __u8 *to)
{
	const __u64 ones = 0x0101010101010101;

	BW_UNROLL(8)
	for (size_t i = 0; i < 64; i += 8, bits >>= 8) {
		const __u64 positions = (first + i) * ones + bits_of[(__u8)bits];

		memcpy(to, &positions, sizeof(positions));
		to += __builtin_popcountll((__u8)bits);
	}
}

#define lanes_equal bw_scalar_equal

#include "client/lanes.h"

TARGET int bw_avx2_answer(const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_batch batch;

	return bw_answer_batch(&lanes_steps, &batch, filter, request);
}
#endif
