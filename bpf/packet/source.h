/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source of an ordinary Ethernet frame, for a policy that looks at nothing else.
 */
#pragma once

#include "parse.h"

#define BW_PORTS_BYTES 4
#define BW_ICMPV6_ECHO_REPLY 129 /* MLD and neighbour discovery have higher types */

/* A frame with one VLAN tag at most. @ip has room for IPv4's header and for ports. */
struct bw_ordinary {
	const char *ip;
	__u32 offset;
	__u16 type; /* 0: it is no such frame */
};

BW_INLINE struct bw_ordinary bw_parse_ordinary(struct bw_frame *frame)
{
	const char *start = bw_frame_direct(
		frame, 0, ETH_HLEN + BW_VLAN_BYTES + BW_IPV4_BYTES + BW_PORTS_BYTES);
	__u32 offset = ETH_HLEN;

	if (BW_UNLIKELY(!start))
		return (struct bw_ordinary){ NULL, 0, 0 };
	if (BW_UNLIKELY(bw_get16(start, offset - 2) == ETH_P_8021Q))
		return (struct bw_ordinary){ start + offset + BW_VLAN_BYTES, offset + BW_VLAN_BYTES,
					     bw_get16(start, offset + BW_VLAN_BYTES - 2) };
	return (struct bw_ordinary){ start + offset, offset, bw_get16(start, offset - 2) };
}

/* From the EtherType to the ports behind IPv6, with the IP header aligned. Any frame is as long. */
struct bw_head {
	__u16 padding;
	__be16 type;
	char ip[BW_IPV6_BYTES + BW_PORTS_BYTES];
} __attribute__((__aligned__(8)));

/*
 * For a frame that is not all linear. At a jumbo MTU, mlx5 makes none of any frame linear, and each
 * copy costs several times what the lookup does. So this makes only one.
 */
BW_INLINE struct bw_ordinary bw_copy_ordinary(struct bw_frame *frame, struct bw_head *head)
{
	const bool copied = bw_frame_copy(frame, ETH_HLEN - sizeof(head->type), &head->type,
					  sizeof(head->type) + sizeof(head->ip));

	return (struct bw_ordinary){ head->ip, ETH_HLEN, copied ? bw_get16(&head->type, 0) : 0 };
}

/*
 * Each is true for a packet of its family that has nothing between the IP header and the ports, and
 * is certainly not essential. Its source alone then stands for its flow.
 */

BW_INLINE bool bw_is_plain_ipv4(struct bw_ordinary packet)
{
	return BW_LIKELY(packet.type == ETH_P_IP) &&
	       BW_LIKELY(bw_get8(packet.ip, 0) == BW_IPV4_PLAIN) &&
	       BW_LIKELY(!bw_port_is_dhcp(bw_get16(packet.ip, BW_IPV4_BYTES + 2), BW_IPV4));
}

/* A source that starts with zeros may be IPv4-mapped. */
BW_INLINE bool bw_is_plain_ipv6(struct bw_ordinary packet)
{
	const char *ip = packet.ip;

	return BW_LIKELY(packet.type == ETH_P_IPV6) && BW_LIKELY(bw_get8(ip, 0) >> 4 == 6) &&
	       BW_LIKELY(bw_get32(ip, 8)) &&
	       BW_LIKELY(bw_get8(ip, 6) == BW_UDP || bw_get8(ip, 6) == BW_TCP ||
			 (bw_get8(ip, 6) == BW_ICMPV6 &&
			  bw_get8(ip, BW_IPV6_BYTES) <= BW_ICMPV6_ECHO_REPLY)) &&
	       BW_LIKELY(!bw_port_is_dhcp(bw_get16(ip, BW_IPV6_BYTES + 2), BW_IPV6));
}

/* The same, and wholly linear. */

BW_INLINE bool bw_is_linear_ipv4(const struct bw_frame *frame, struct bw_ordinary packet)
{
	return bw_is_plain_ipv4(packet) &&
	       BW_LIKELY(bw_frame_reaches(frame, packet.offset + bw_get16(packet.ip, 2)));
}

BW_INLINE bool bw_is_linear_ipv6(const struct bw_frame *frame, struct bw_ordinary packet)
{
	const char *ip = packet.ip;

	return BW_LIKELY(packet.type == ETH_P_IPV6) &&
	       BW_LIKELY(ip + BW_IPV6_BYTES + BW_PORTS_BYTES <=
			 (const char *)(long)frame->data_end) &&
	       bw_is_plain_ipv6(packet) &&
	       BW_LIKELY(bw_frame_reaches(frame, packet.offset + BW_IPV6_BYTES + bw_get16(ip, 4)));
}
