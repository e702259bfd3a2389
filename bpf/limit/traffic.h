/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The kinds of traffic that a limit can count. */
#pragma once

#include "packet/transport.h"

enum bw_traffic {
	BW_TRAFFIC_SYN = 1 << 0,
	BW_TRAFFIC_UDP = 1 << 1,
	BW_TRAFFIC_ICMP = 1 << 2,
	BW_TRAFFIC_FRAGMENTS = 1 << 3, /* those after the first */
	BW_TRAFFIC_ALL = 1 << 4,
};

/* Each enum bw_traffic that @flow is. One that hides its protocol is all that it could be. */
BW_INLINE __u32 bw_flow_traffic(const struct bw_flow *flow)
{
	__u32 traffic = BW_TRAFFIC_ALL;

	if (BW_UNLIKELY(flow->flags & BW_FLOW_LATER_FRAGMENT))
		traffic |= BW_TRAFFIC_FRAGMENTS;
	if (flow->protocol == BW_UDP)
		return traffic | BW_TRAFFIC_UDP;
	if (flow->protocol == BW_TCP)
		return flow->flags & (BW_FLOW_REPLY | BW_FLOW_LATER_FRAGMENT) ?
			       traffic :
			       traffic | BW_TRAFFIC_SYN;
	if (flow->protocol == (flow->family == BW_IPV4 ? BW_ICMP : BW_ICMPV6))
		return traffic | BW_TRAFFIC_ICMP;
	if (flow->flags & BW_FLOW_HIDES_PORTS)
		return traffic | BW_TRAFFIC_SYN | BW_TRAFFIC_UDP | BW_TRAFFIC_ICMP;
	return traffic;
}
