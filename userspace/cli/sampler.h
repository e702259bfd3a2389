/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading random samples of packets, for `monitor` and `top`. */
#pragma once

#include "kernel/instance.h"

/* Set @fates, @duration and the two functions, and the rest to zero. */
struct sampler {
	uint32_t fates;	   /* enum bw_fate */
	uint64_t duration; /* 0: until it is interrupted */
	void (*take)(struct sampler *sampler, const struct bw_sample *sample);
	/* If it is set, it is also called at the end. Returns whether to go on. */
	bool (*each_second)(struct sampler *sampler);

	struct instance instance;
	uint32_t drained; /* samples taken since the last pause */
};

/* Declares --for, --dropped, --passed and --counted. */
void options_sampler(struct sampler *sampler);

/* @duration becomes how long it ran. */
int sampler_run(struct sampler *sampler);
