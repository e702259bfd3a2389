/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The hooks' own judge, for captured frames: it remembers requests and path MTU errors. */
#pragma once

#include <stdint.h>

#include "filter/lookup.h"
#include "packet/frame.h"

/* There is one at a time. @filter must outlast it. */
void played_hook_open(const struct bw_filter *filter);
void played_hook_close(void);

/* False if filter_lookup() gives the arriving @flow the same verdict, whatever came before. */
bool played_hook_is_needed(const struct bw_flow *flow);

struct played_frame {
	struct bw_frame frame;
	uint64_t time; /* nanoseconds since the epoch */
	bool ethernet;
	bool sent;
};

/* @flow is what @played was parsed into. Frames must come in their order. */
struct bw_verdict played_hook_judge(struct played_frame *played, struct bw_flow flow);
