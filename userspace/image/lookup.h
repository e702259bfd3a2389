/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared lookup for the command, which compiles it once, since each copy is large. */
#pragma once

#include "keys/text.h"

struct bw_verdict filter_lookup(const struct bw_filter *filter, const struct bw_flow *flow);
struct bw_verdict filter_lookup_destination(const struct bw_filter *filter,
					    const struct bw_flow *flow);
struct bw_evidence filter_gather(const struct bw_filter *filter, const struct bw_flow *flow);
struct bw_evidence filter_gather_mirror(const struct bw_filter *filter,
					const struct bw_flow *mirror);
