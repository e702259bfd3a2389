/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source of the most ordinary packets. */
#pragma once

#include "parse.h"

struct bw_glance {
	struct bw_addr src;
	__u16 first_bytes; /* after the IP header: the source port, if that is TCP or UDP */
	__u8 next_header;  /* of IPv6 */
};

/*
 * Returns the enum bw_family of a packet that has no IPv4 options and is wholly linear, or else -1.
 */
BW_INLINE int bw_glance(struct bw_frame *frame, bool ethernet, struct bw_glance *glance)
{
	const struct bw_reader reader = { .frame = frame, .quick = true };
	__u32 offset = 0;
	const int type =
		ethernet ? bw_parse_ethernet(&reader, &offset) : bw_parse_bare(&reader, &offset);
	const void *ip;

	if (BW_LIKELY(type == ETH_P_IP)) {
		ip = bw_read(&reader, offset, BW_IPV4_BYTES + sizeof(glance->first_bytes));
		if (BW_UNLIKELY(!ip || bw_get8(ip, 0) != BW_IPV4_PLAIN ||
				offset + bw_get16(ip, 2) > bw_frame_linear(frame)))
			return -1;
		*glance = (struct bw_glance){ .src = { { bw_get32(ip, 12) } },
					      .first_bytes = bw_get16(ip, BW_IPV4_BYTES) };
		return BW_IPV4;
	}
	ip = bw_read(&reader, offset, BW_IPV6_BYTES + sizeof(glance->first_bytes));
	/* A source that starts with zeros may be IPv4-mapped. */
	if (BW_UNLIKELY(type != ETH_P_IPV6 || !ip || bw_get8(ip, 0) >> 4 != 6 || !bw_get32(ip, 8) ||
			offset + BW_IPV6_BYTES + bw_get16(ip, 4) > bw_frame_linear(frame)))
		return -1;
	*glance = (struct bw_glance){ bw_get_ipv6(ip, 8), bw_get16(ip, BW_IPV6_BYTES),
				      bw_get8(ip, 6) };
	return BW_IPV6;
}

/* False if it is certainly neither a DHCP reply nor neighbour discovery. */
BW_INLINE bool bw_glance_may_be_essential(const struct bw_glance *glance, enum bw_family family)
{
	if (family == BW_IPV4)
		return glance->first_bytes == BW_DHCP_SERVER;
	return (glance->next_header != BW_TCP && glance->next_header != BW_UDP) ||
	       glance->first_bytes == BW_DHCP6_SERVER;
}
