/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Measuring an approximate filter's false positives, on keys that a weak hash
 * would spread badly.
 */
#pragma once

#include "image/build.h"

enum pattern {
	PATTERN_RANDOM,
	PATTERN_SEQUENTIAL,
	PATTERN_STRIDED,
	PATTERNS
};

struct rate_trial {
	enum bw_kind kind;
	enum pattern pattern;
	double rate;
	uint32_t keys;
	uint64_t queries; /* for absent keys that continue the pattern */

	/* The results. */
	uint64_t missed; /* listed keys that read clear */
	double measured;
	double size_over_classic;
};

void rate_trial_run(struct rate_trial *trial);

const char *rate_trial_keys(const struct rate_trial *trial);
