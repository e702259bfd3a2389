/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source of an ordinary Ethernet frame, for the lean shapes. */
#pragma once

#include "filter/essential.h"
#include "parse.h"

#define BW_PORTS_BYTES 4
#define BW_ICMPV6_ECHO_REPLY 129 /* MLD and neighbour discovery have higher types */

/* A frame with one VLAN tag at most. clang 19 would pack narrower fields into one register. */
struct bw_ordinary {
	const char *ip;
	__u64 offset;
	__u64 type; /* 0: it is no such frame */
};

/* The result has @room bytes from the start of the IP header. */
BW_INLINE struct bw_ordinary bw_parse_ordinary(struct bw_frame *frame, __u32 room)
{
	const char *start = bw_frame_direct(frame, 0, ETH_HLEN + BW_VLAN_BYTES + room);
	__u32 offset = ETH_HLEN;

	if (BW_UNLIKELY(!start))
		return (struct bw_ordinary){ NULL, 0, 0 };
	if (BW_UNLIKELY(bw_get16(start, offset - 2) == ETH_P_8021Q))
		return (struct bw_ordinary){ start + offset + BW_VLAN_BYTES, offset + BW_VLAN_BYTES,
					     bw_get16(start, offset + BW_VLAN_BYTES - 2) };
	return (struct bw_ordinary){ start + offset, offset, bw_get16(start, offset - 2) };
}

/*
 * Each is true for a packet of its family that is wholly linear, has nothing between the IP header
 * and the ports, and is certainly not essential. Its source alone then stands for its flow.
 */

BW_INLINE bool bw_is_ordinary_ipv4(const struct bw_frame *frame, struct bw_ordinary packet)
{
	const char *ip = packet.ip;

	return BW_LIKELY(packet.type == ETH_P_IP) && BW_LIKELY(bw_get8(ip, 0) == BW_IPV4_PLAIN) &&
	       BW_LIKELY(!bw_port_is_dhcp(bw_get16(ip, BW_IPV4_BYTES + 2), BW_IPV4)) &&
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
			  bw_get8(ip, BW_IPV6_BYTES) <= BW_ICMPV6_ECHO_REPLY)) &&
	       BW_LIKELY(!bw_port_is_dhcp(bw_get16(ip, BW_IPV6_BYTES + 2), BW_IPV6)) &&
	       BW_LIKELY(bw_frame_reaches(frame, packet.offset + BW_IPV6_BYTES + bw_get16(ip, 4)));
}

/* True for an ordinary packet of @family and @protocol. As constants, they make the code straight.
 */
BW_INLINE bool bw_parse_ordinary_flow(struct bw_frame *frame, enum bw_family family, __u8 protocol,
				      struct bw_flow *flow)
{
	const __u32 room = (family == BW_IPV4 ? BW_IPV4_BYTES : BW_IPV6_BYTES) +
			   (protocol == BW_TCP ? BW_TCP_FLAGS_AT + 1 : BW_PORTS_BYTES);
	const struct bw_ordinary packet = bw_parse_ordinary(frame, room);
	const struct bw_reader reader = { .window = { packet.ip, 0, room, ~0ULL },
					  .quick = true,
					  .only = protocol };

	if (BW_UNLIKELY(packet.type != (family == BW_IPV4 ? ETH_P_IP : ETH_P_IPV6)))
		return false;
	return (family == BW_IPV4 ? bw_parse_ipv4(&reader, 0, flow) :
				    bw_parse_ipv6(&reader, 0, flow)) == BW_PARSE_IP;
}
