/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Samples of packets, for as long as it renews the lease that turns sampling on. */
#pragma once

#include <argp.h>

#include "kernel/instance.h"

/* Set those before the gap, and the rest to zero. */
struct sampler {
	uint32_t fates; /* enum bw_fate */
	/* The most samples a second. With 0 they are drawn at random, and their weights add up. */
	uint64_t rate;
	uint64_t duration; /* 0: until it is interrupted */
	/* Returns whether to go on. */
	bool (*take)(struct sampler *sampler, const struct bw_sample *sample);

	struct instance instance;
	uint64_t start;
	bool stopped;
};

/* --for, --dropped, --passed and --counted: an argp child whose input is a struct sampler. */
extern const struct argp sampler_argp;

/* @duration becomes how long it ran. */
int sampler_run(struct sampler *sampler);
