/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A list with `exempt` has a zone, which is off for a packet from or to one of those addresses. */
#pragma once

#include "tree.h"

BW_INLINE bool bw_has_exempt(const struct bw_header *header)
{
	return BW_HAS(ROUTING) && header->exempt.zones.count;
}

/* The zones that are off for @addr, as in struct bw_filter. A query's missing address is zero. */
BW_INLINE __u32 bw_zones_exempting(const struct bw_view *image, const struct bw_addr *addr,
				   enum bw_family family)
{
	const struct bw_tree *trees = bw_view_header(image)->exempt.tree;
	const struct bw_addr ipv4 = { { addr->word[family == BW_IPV4 ? 0 : 3] } };

	if (family == BW_IPV4 || bw_addr_is_mapped(addr))
		return ipv4.word[0] ? bw_tree_find(image, &trees[BW_IPV4], &ipv4, BW_IPV4) : 0;
	return bw_addr_is_zero(addr) ? 0 : bw_tree_find(image, &trees[BW_IPV6], addr, BW_IPV6);
}

/* @zones_off, and the zones that exempt either address of @flow. @image may be empty. */
BW_INLINE __u32 bw_zones_off_for(const struct bw_view *image, const struct bw_flow *flow,
				 __u32 zones_off)
{
	if (bw_view_is_empty(image) || BW_LIKELY(!bw_has_exempt(bw_view_header(image))))
		return zones_off;
	return zones_off | bw_zones_exempting(image, &flow->src, flow->family) |
	       bw_zones_exempting(image, &flow->dst, flow->family);
}
