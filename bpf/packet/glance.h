/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading just the source and the ports of the most ordinary packets. */
#pragma once

#include "parse.h"

#define BW_PORTS_BYTES 4

struct bw_glance {
	struct bw_addr src;
	__u32 ports;  /* the first bytes after the IP header, which are ports only in TCP and UDP */
	__u32 offset; /* of the IP header */
};

/* Whether a packet that claims @length bytes from @offset has room for ports, and is all linear. */
BW_INLINE bool bw_glance_fits(const struct bw_frame *frame, __u32 offset, __u32 length,
			      __u32 header_bytes)
{
	return length >= header_bytes + BW_PORTS_BYTES && offset + length <= bw_frame_linear(frame);
}

/*
 * Returns the enum bw_family of a wholly linear packet that is IPv4 with no options, or TCP or UDP
 * straight after an IPv6 header. Such a packet cannot hide its ports. Returns -1 for any other.
 */
BW_INLINE int bw_glance(struct bw_frame *frame, bool ethernet, struct bw_glance *glance)
{
	const struct bw_reader reader = { .frame = frame, .quick = true };
	__u32 offset = 0;
	const int type =
		ethernet ? bw_parse_ethernet(&reader, &offset) : bw_parse_bare(&reader, &offset);
	const void *ip;

	if (BW_LIKELY(type == ETH_P_IP)) {
		ip = bw_read(&reader, offset, BW_IPV4_BYTES + BW_PORTS_BYTES);
		if (BW_UNLIKELY(!ip || bw_get8(ip, 0) != BW_IPV4_PLAIN ||
				!bw_glance_fits(frame, offset, bw_get16(ip, 2), BW_IPV4_BYTES)))
			return -1;
		*glance = (struct bw_glance){ { { bw_get32(ip, 12) } },
					      bw_get32(ip, BW_IPV4_BYTES),
					      offset };
		return BW_IPV4;
	}
	ip = bw_read(&reader, offset, BW_IPV6_BYTES + BW_PORTS_BYTES);
	/* A source that starts with zeros may be IPv4-mapped. */
	if (BW_UNLIKELY(type != ETH_P_IPV6 || !ip || bw_get8(ip, 0) >> 4 != 6 || !bw_get32(ip, 8) ||
			(bw_get8(ip, 6) != BW_TCP && bw_get8(ip, 6) != BW_UDP) ||
			!bw_glance_fits(frame, offset + BW_IPV6_BYTES, bw_get16(ip, 4), 0)))
		return -1;
	*glance = (struct bw_glance){ bw_get_ipv6(ip, 8), bw_get32(ip, BW_IPV6_BYTES), offset };
	return BW_IPV6;
}

/* Reads the rest of the flow. False unless it is TCP or UDP and shows its ports. */
BW_INLINE bool bw_glance_again(struct bw_frame *frame, const struct bw_glance *glance,
			       enum bw_family family, struct bw_flow *flow)
{
	const struct bw_reader reader = { .frame = frame, .quick = true };
	const __u32 offset = glance->offset % BW_LINE_BYTES; /* a bound for the verifier */
	const enum bw_parse parsed = family == BW_IPV4 ? bw_parse_ipv4(&reader, offset, flow) :
							 bw_parse_ipv6(&reader, offset, flow);

	if (parsed != BW_PARSE_IP || !(flow->flags & BW_FLOW_PORTS))
		return false;
	flow->flags = BW_FLOW_PORTS;
	return true;
}

/* False if it is certainly not a DHCP reply. */
BW_INLINE bool bw_glance_may_be_essential(const struct bw_glance *glance, enum bw_family family)
{
	return glance->ports >> 16 == (family == BW_IPV4 ? BW_DHCP_SERVER : BW_DHCP6_SERVER);
}
