/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Each enum bw_feature that a filter uses, and that a lookup of it must therefore have. */
#pragma once

#include "lookup.h"

static inline __u32 bw_lists_features(const struct bw_header *header)
{
	const __u32 tuples = 1U << BW_TUPLE4 | 1U << BW_TUPLE6;
	__u32 features = 0;

	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		if (header->table[BW_HOST4 + family].line)
			features |= BW_FEATURE_HOSTS;
		if (header->ranges.tree[family].line)
			features |= BW_FEATURE_RANGES;
		if (header->table[BW_TUPLE4 + family].line)
			features |= BW_FEATURE_FLOWS;
	}
	if (header->approx.kinds & ~(1U << BW_TEXT))
		features |= BW_FEATURE_APPROXIMATE;
	if (header->ranges.classes.line)
		features |= BW_FEATURE_MODES;
	if (header->approx.kinds & tuples || bw_has_port_rules(header) ||
	    header->allow.classes.line)
		features |= BW_FEATURE_FLOWS;
	if (header->destinations.count || header->zones.count)
		features |= BW_FEATURE_ROUTING;
	if (header->limits.count)
		features |= BW_FEATURE_LIMITS;
	return features;
}

static inline __u32 bw_filter_features(const struct bw_filter *filter)
{
	const struct bw_header *lists = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const struct bw_live_header *live = bw_view_live_header(&filter->slot[BW_SLOT_LIVE]);
	__u32 features = lists ? bw_lists_features(lists) : 0;

	if (live && live->kinds)
		features |=
			BW_FEATURE_LIVE | (live->kinds & BW_LIVE_FLOW_KINDS ? BW_FEATURE_FLOWS : 0);
	return features;
}
