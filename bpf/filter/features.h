/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What a policy can use. The lookup asks the image whether each part is there. In BPF the verifier
 * knows the answer and deletes what is not, and clang does the same, with better code as its
 * result, for the features that the program's shape lacks.
 */
#pragma once

#include "platform.h"

enum bw_feature {
	BW_FEATURE_HOSTS = 1 << 0,
	BW_FEATURE_RANGES = 1 << 1,
	BW_FEATURE_LIVE = 1 << 2,
	BW_FEATURE_APPROXIMATE = 1 << 3,
	BW_FEATURE_MODES = 1 << 4,   /* lists that are inbound or count-only */
	BW_FEATURE_FLOWS = 1 << 5,   /* tuples and port rules */
	BW_FEATURE_ROUTING = 1 << 6, /* lists of destinations, and lists for some interfaces */
	BW_FEATURE_LIMITS = 1 << 7,  /* rate limits, which only a hook applies */
	BW_FEATURE_PAGES = 1 << 8,   /* a map of over BW_ELEMENT_BYTES_MAX */
};

/* With only these, every flow from one source has the same lists and bans against it. */
#define BW_SOURCE_FEATURES                                                                 \
	(BW_FEATURE_HOSTS | BW_FEATURE_RANGES | BW_FEATURE_LIVE | BW_FEATURE_APPROXIMATE | \
	 BW_FEATURE_MODES)

/*
 * The features of each shape of the program. The build compiles one object for each. A
 * shape is worth having only if it saves a tenth of some row of the benchmark.
 */
enum bw_shape {
	BW_SHAPE_xdp_hosts = BW_FEATURE_HOSTS,
	BW_SHAPE_xdp_ranges = BW_FEATURE_RANGES,
	BW_SHAPE_xdp_sources = BW_SOURCE_FEATURES,
	BW_SHAPE_xdp_limits = BW_SOURCE_FEATURES | BW_FEATURE_LIMITS,
	BW_SHAPE_xdp_flows = BW_SOURCE_FEATURES | BW_FEATURE_FLOWS | BW_FEATURE_LIMITS,
	BW_SHAPE_xdp_general = BW_FEATURE_PAGES - 1,
	BW_SHAPE_xdp_huge = BW_SHAPE_xdp_general | BW_FEATURE_PAGES,
	BW_SHAPE_tc_general = BW_SHAPE_xdp_general,
	BW_SHAPE_tc_huge = BW_SHAPE_xdp_huge,
};

#ifndef BW_SHAPE
#define BW_SHAPE BW_SHAPE_xdp_huge
#endif

#define BW_HAS(feature) ((BW_SHAPE & BW_FEATURE_##feature) != 0)
