/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source of an ordinary Ethernet frame, for the lean shapes. */
#pragma once

#include "filter/essential.h"
#include "parse.h"

#define BW_PORTS_BYTES 4

/* A frame with one VLAN tag at most. clang 19 would pack narrower fields into one register. */
struct bw_ordinary {
	const char *ip;
	__u64 offset;
	__u64 type; /* 0: it is no such frame */
};

/* The result has @room bytes from the start of the IP header. */
BW_INLINE struct bw_ordinary bw_parse_ordinary(struct bw_frame *frame, __u32 room)
{
	const char *start = (const char *)(long)frame->data;
	__u32 offset = ETH_HLEN;

	if (BW_UNLIKELY(start + offset + BW_VLAN_BYTES + room >
			(const char *)(long)frame->data_end))
		return (struct bw_ordinary){ NULL, 0, 0 };
	if (BW_UNLIKELY(bw_get16(start, offset - 2) == ETH_P_8021Q))
		return (struct bw_ordinary){ start + offset + BW_VLAN_BYTES, offset + BW_VLAN_BYTES,
					     bw_get16(start, offset + BW_VLAN_BYTES - 2) };
	return (struct bw_ordinary){ start + offset, offset, bw_get16(start, offset - 2) };
}

/* Takes the payload's first 16 bits: a source port, or ICMP's type and code. */
BW_INLINE bool bw_ipv4_payload_is_special(__u16 start)
{
	return start == BW_DHCP_SERVER || start == BW_DHCP_CLIENT ||
	       start == (BW_ICMP_UNREACHABLE << 8 | BW_ICMP_MUST_FRAGMENT);
}

/*
 * Each is true for a packet of its family that is wholly linear, has nothing between the IP header
 * and the ports, and is certainly neither essential nor a path MTU error. Its source alone then
 * stands for its flow.
 */

BW_INLINE bool bw_is_ordinary_ipv4(const struct bw_frame *frame, struct bw_ordinary packet)
{
	const char *ip = packet.ip;

	return BW_LIKELY(packet.type == ETH_P_IP) && BW_LIKELY(bw_get8(ip, 0) == BW_IPV4_PLAIN) &&
	       BW_LIKELY(!bw_ipv4_payload_is_special(bw_get16(ip, BW_IPV4_BYTES))) &&
	       BW_LIKELY(bw_frame_reaches(frame, packet.offset + bw_get16(ip, 2)));
}

/* A source that starts with zeros may be IPv4-mapped. */
BW_INLINE bool bw_is_ordinary_ipv6(const struct bw_frame *frame, struct bw_ordinary packet)
{
	const char *ip = packet.ip;

	return BW_LIKELY(packet.type == ETH_P_IPV6) &&
	       BW_LIKELY(ip + BW_IPV6_BYTES + BW_PORTS_BYTES <=
			 (const char *)(long)frame->data_end) &&
	       BW_LIKELY(bw_get8(ip, 0) >> 4 == 6) && BW_LIKELY(bw_get32(ip, 8)) &&
	       BW_LIKELY(bw_get8(ip, 6) == BW_UDP || bw_get8(ip, 6) == BW_TCP ||
			 (bw_get8(ip, 6) == BW_ICMPV6 &&
			  (bw_get8(ip, BW_IPV6_BYTES) | 1) == BW_ICMPV6_ECHO_REPLY)) &&
	       BW_LIKELY(!bw_port_is_dhcp(bw_get16(ip, BW_IPV6_BYTES + 2), BW_IPV6)) &&
	       BW_LIKELY(bw_frame_reaches(frame, packet.offset + BW_IPV6_BYTES + bw_get16(ip, 4)));
}

/* The same test for a packet that had to be copied and parsed. */
BW_INLINE bool bw_flow_is_ordinary(const struct bw_flow *flow)
{
	return !bw_flow_is_essential(flow) && !(flow->flags & BW_FLOW_TOO_BIG);
}

BW_OUTLINE int bw_parse_quick_apart(struct bw_frame *frame, struct bw_flow *flow)
{
	return flow && bw_parse_quick(frame, true, flow);
}

/* bw_parse_quick() for an ordinary frame. Only IPv4 takes little enough stack to spare a call. */
BW_INLINE bool bw_parse_ordinary_flow(struct bw_frame *frame, enum bw_family family,
				      struct bw_flow *flow)
{
	const struct bw_ordinary packet = bw_parse_ordinary(frame, BW_IPV4_BYTES);
	const struct bw_reader reader = { .frame = frame, .quick = true };
	struct bw_payload payload;

	if (family == BW_IPV4)
		return packet.type == ETH_P_IP &&
		       bw_parse_ipv4(&reader, packet.offset, flow, &payload) == BW_PARSE_IP;
	*flow = (struct bw_flow){ .flags = 0 };
	return bw_parse_quick_apart(frame, flow);
}
