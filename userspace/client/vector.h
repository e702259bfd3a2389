/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The batch of IPv4 addresses, compiled for each set of vector instructions. */
#pragma once

#include "shared/batch4.h"

/* A processor that has one has those before it. */
enum bw_vector {
	BW_VECTOR_NONE,
	BW_VECTOR_AVX2,
	BW_VECTOR_AVX512,
};

enum bw_vector bw_vector_best(void);

void bw_vector_answer(enum bw_vector vector, const struct bw_filter *filter, const __be32 *addr,
		      __u32 count, struct bloomwall_answer *answers);

/* For up to BW_CHUNK keys. */
void bw_avx2_answer(const struct bw_filter *filter, struct bw_keys4 keys,
		    struct bloomwall_answer *answers);
void bw_avx512_answer(const struct bw_filter *filter, struct bw_keys4 keys,
		      struct bloomwall_answer *answers);
