/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Neighbour discovery, MLD and DHCP, without which hosts fall off their network. */
#pragma once

#include "flow.h"

#define BW_DHCP_SERVER 67
#define BW_DHCP_CLIENT 68
#define BW_DHCP6_SERVER 547
#define BW_DHCP6_CLIENT 546

BW_INLINE bool bw_port_is_dhcp(__u32 port, enum bw_family family)
{
	return port - (family == BW_IPV4 ? BW_DHCP_SERVER : BW_DHCP6_CLIENT) <= 1;
}

/*
 * A reply from any server, or a request from a client that has no address of its own yet. DHCPv6
 * fixes only the ports that each side listens on.
 */
BW_INLINE bool bw_flow_is_dhcp(const struct bw_flow *flow)
{
	if (BW_LIKELY(!bw_port_is_dhcp(flow->dst_port, flow->family)) || flow->protocol != BW_UDP)
		return false;
	if (flow->family == BW_IPV6)
		return flow->dst_port == BW_DHCP6_CLIENT || bw_addr_is_link_local(&flow->src);
	if (flow->dst_port == BW_DHCP_CLIENT)
		return flow->src_port == BW_DHCP_SERVER;
	return flow->src_port == BW_DHCP_CLIENT && !flow->src.word[0];
}

BW_INLINE bool bw_flow_is_essential(const struct bw_flow *flow)
{
	return flow->flags & BW_FLOW_NEIGHBOUR || bw_flow_is_dhcp(flow);
}
