/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bans that limits make, which the shared lookup does not read. */
#pragma once

#include "kernel/slot.h"

/* What becomes of @verdict, the filter's on @flow, if a limit has banned the source. */
struct bw_verdict verdict_after_limits(const struct slots *slots, const struct bw_flow *flow,
				       struct bw_verdict verdict);
