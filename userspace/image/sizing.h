/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Choosing m and k for the filter of filter/approx.h, and the rates of filters that are built. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "filter/approx.h"

#define RATE_HIGHEST 1e-1
#define RATE_LOWEST 1e-9
#define APPROX_HASHES_MAX (BW_APPROX_LINES_MAX * BW_SCATTER_BITS_MAX)
#define APPROX_BITS_MAX (1ULL << 37)

/* What the user asked for; 0 leaves a value open. With @bits, @rate is not used. */
struct approx_request {
	double rate;
	uint64_t bits;
	uint32_t hashes;
};

static inline bool approx_requested(const struct approx_request *request)
{
	return request->rate > 0 || request->bits;
}

/* m = -n ln p / (ln 2)^2, k = (m/n) ln 2 and p = (1 - e^(-kn/m))^k. */
double classic_bits(double keys, double rate);
uint32_t classic_hashes(double keys, double bits);
double classic_rate(double keys, double bits, uint32_t hashes);

/* Whether @request pins an m or a k that rows cannot have. */
bool approx_must_scatter(const struct approx_request *request);

/* The filter for @keys keys: all of the result but @line and @kinds. */
struct bw_approx approx_plan(uint64_t keys, const struct approx_request *request);

/* Fails if no filter within APPROX_BITS_MAX could reach the requested rate. */
int approx_check_plan(const struct bw_approx *approx, const struct approx_request *request,
		      struct error *error);

static inline uint64_t approx_bits(const struct bw_approx *approx)
{
	return (uint64_t)approx->lines * approx->line_bits;
}

/* The rate to expect of this filter once it holds @approx->keys keys. */
double approx_model_rate(const struct bw_approx *approx);

/* The share of a built filter's bits that are set, and the rate that follows from them. */
struct fill {
	uint64_t bits;
	uint32_t hashes;
	double share;
	double rate;
};

struct fill approx_fill(const struct bw_view *view);
struct fill bloom_fill(const struct bw_view *view, const struct bw_bloom *bloom);

/* How many keys of one packet the approximate filter tests: its source, its tuple, or both. */
uint32_t approx_keys_per_packet(uint32_t kinds);
