/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* bw_answer_batch(), compiled for each set of vector instructions. */
#pragma once

#include "batch/batch.h"
#include "batch/scalar.h"

/* A processor that has one has those before it. */
enum bw_vector {
	BW_VECTOR_NONE,
	BW_VECTOR_AVX2,
	BW_VECTOR_AVX512,
};

enum bw_vector bw_vector_best(void);

/* For any number of keys. */
int bw_vector_answer(enum bw_vector vector, const struct bw_filter *filter,
		     const struct bw_request *request);

/* For up to BW_CHUNK keys. */
int bw_avx2_answer(const struct bw_filter *filter, const struct bw_request *request);
int bw_avx512_answer(const struct bw_filter *filter, const struct bw_request *request);
