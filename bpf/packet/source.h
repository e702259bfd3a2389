/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source of an ordinary packet, for a policy that looks at nothing else. */
#pragma once

#include "parse.h"

#define BW_PORTS_BYTES 4

/*
 * True for a packet of @family that is wholly linear, has no IPv4 options or IPv6 headers but TCP's
 * or UDP's, and is certainly not essential. Its source alone then stands for its flow.
 */
BW_INLINE bool bw_parse_source(struct bw_frame *frame, bool ethernet, enum bw_family family,
			       struct bw_addr *source)
{
	const struct bw_reader reader = { .frame = frame, .quick = true };
	const __u32 header_bytes = family == BW_IPV4 ? BW_IPV4_BYTES : BW_IPV6_BYTES;
	__u32 offset = 0;
	const int type =
		ethernet ? bw_parse_ethernet(&reader, &offset) : bw_parse_bare(&reader, &offset);
	const void *ip;

	if (BW_UNLIKELY(type != (family == BW_IPV4 ? ETH_P_IP : ETH_P_IPV6)))
		return false;
	ip = bw_read(&reader, offset, header_bytes + BW_PORTS_BYTES);
	if (BW_UNLIKELY(!ip || bw_port_is_dhcp(bw_get16(ip, header_bytes + 2), family)))
		return false;
	if (family == BW_IPV4) {
		*source = (struct bw_addr){ { bw_get32(ip, 12) } };
		return bw_get8(ip, 0) == BW_IPV4_PLAIN &&
		       bw_frame_reaches(frame, offset + bw_get16(ip, 2));
	}
	*source = bw_get_ipv6(ip, 8);
	/* A source that starts with zeros may be IPv4-mapped. */
	return bw_get8(ip, 0) >> 4 == 6 && source->word[0] &&
	       (bw_get8(ip, 6) == BW_TCP || bw_get8(ip, 6) == BW_UDP) &&
	       bw_frame_reaches(frame, offset + BW_IPV6_BYTES + bw_get16(ip, 4));
}
