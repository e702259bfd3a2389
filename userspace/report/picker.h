/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Picks the lines of `monitor` from the kernel's weighted samples, so that every packet has the
 * same chance of a line. That chance keeps the busiest of the last PICKER_SECONDS seconds to @rate
 * lines. So a flood that comes in pulses gets its share of the lines, and no less.
 */
#pragma once

#include "base/memory.h"
#include "counters.h"

#define PICKER_SECONDS 10

/* Set @rate, and the rest to zero. */
struct picker {
	uint64_t rate;
	struct vec samples; /* of this second */
	uint64_t second;
	double packets_per_line[PICKER_SECONDS]; /* what each second alone would need */
};

void picker_offer(struct picker *picker, const struct bw_sample *sample);

/* Returns up to @most of this second's struct bw_sample, in order. The caller frees them. */
struct vec picker_end_second(struct picker *picker, uint64_t most);
