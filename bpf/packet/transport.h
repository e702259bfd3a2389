/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the header after IP adds to a flow: its ports, and whether it could open anything. */
#pragma once

#include "filter/flow.h"
#include "frame.h"

#define BW_ICMP 1
#define BW_ICMPV6 58

#define BW_ICMP_BYTES 8
#define BW_ICMP_UNREACHABLE 3
#define BW_ICMP_MUST_FRAGMENT 4 /* a code of the former */
#define BW_ICMPV6_TOO_BIG 2
#define BW_ICMPV6_ECHO_REPLY 129 /* the request is 128 */

#define BW_TCP_FLAGS_AT 13
#define BW_TCP_SYN 0x02
#define BW_TCP_ACK 0x10

/* Where the IP header says that its payload is. Bytes from @end on are padding. */
struct bw_payload {
	__u32 offset;
	__u32 end;
	__u32 identification; /* IPv4's field, or IPv6's flow label */
	bool first_fragment;
	bool on_link; /* an IPv6 packet that no router has forwarded */
};

BW_INLINE const void *bw_read_payload(const struct bw_reader *reader,
				      const struct bw_payload *payload, __u32 length)
{
	if (payload->offset + length > payload->end)
		return NULL;
	return bw_read(reader, payload->offset, length);
}

/* Notes a ping and its identifier, which follows the type, the code and the checksum. */
BW_INLINE bool bw_parse_echo(const struct bw_reader *reader, const struct bw_payload *payload,
			     __u8 type, struct bw_flow *flow)
{
	const bool request = type == (flow->family == BW_IPV4 ? 8 : 128);
	const void *header;

	if (!request && type != (flow->family == BW_IPV4 ? 0 : BW_ICMPV6_ECHO_REPLY))
		return true;
	header = bw_read_payload(reader, payload, 6);
	if (!header)
		return !reader->quick;
	flow->src_port = flow->dst_port = bw_get16(header, 4);
	flow->flags = request ? BW_FLOW_ECHO : BW_FLOW_ECHO_REPLY;
	return true;
}

/* Destination unreachable, time exceeded, parameter problem. */
BW_INLINE __u8 bw_icmp_flags(__u8 type, __u8 code)
{
	if (type == BW_ICMP_UNREACHABLE && code == BW_ICMP_MUST_FRAGMENT)
		return BW_FLOW_REPLY | BW_FLOW_TOO_BIG;
	return type == BW_ICMP_UNREACHABLE || type == 11 || type == 12 ? BW_FLOW_REPLY : 0;
}

/*
 * Types 1 to 4 are the errors. 133 to 137 are neighbour discovery, which no router forwards. 130 to
 * 132 and 143 are MLD, which comes from a link-local address or from none.
 */
BW_INLINE __u8 bw_icmpv6_flags(__u8 type, const struct bw_payload *payload,
			       const struct bw_addr *source)
{
	const __u8 neighbour = payload->first_fragment ? 0 : BW_FLOW_NEIGHBOUR;

	if (type >= 133 && type <= 137)
		return payload->on_link ? neighbour : 0;
	if ((type >= 130 && type <= 132) || type == 143)
		return bw_addr_is_link_local(source) || bw_addr_is_zero(source) ? neighbour : 0;
	if (type == BW_ICMPV6_TOO_BIG)
		return BW_FLOW_REPLY | BW_FLOW_TOO_BIG;
	return type >= 1 && type <= 4 ? BW_FLOW_REPLY : 0;
}

/* A later fragment shows no ports, and opens nothing unless its first fragment passed. */
BW_INLINE void bw_flow_later_fragment(struct bw_flow *flow)
{
	flow->flags = BW_FLOW_LATER_FRAGMENT | BW_FLOW_REPLY;
}

/* False if the quick pass gives up. */
BW_INLINE bool bw_parse_transport(const struct bw_reader *reader, const struct bw_payload *payload,
				  struct bw_flow *flow)
{
	const __u8 protocol = flow->protocol;
	const void *header;

	if (BW_LIKELY(protocol == BW_TCP || protocol == BW_UDP)) {
		header = bw_read_payload(reader, payload, 4);
		if (!header) {
			flow->flags = payload->first_fragment ? BW_FLOW_HIDES_PORTS : 0;
			return !reader->quick;
		}
		flow->src_port = bw_get16(header, 0);
		flow->dst_port = bw_get16(header, 2);
		flow->flags = BW_FLOW_PORTS;
		if (protocol == BW_UDP)
			return true;
		header = bw_read_payload(reader, payload, BW_TCP_FLAGS_AT + 1);
		if (!header)
			return !reader->quick;
		if ((bw_get8(header, BW_TCP_FLAGS_AT) & (BW_TCP_SYN | BW_TCP_ACK)) != BW_TCP_SYN)
			flow->flags = BW_FLOW_PORTS | BW_FLOW_REPLY;
	} else if (protocol == (flow->family == BW_IPV4 ? BW_ICMP : BW_ICMPV6)) {
		header = bw_read_payload(reader, payload, 2);
		if (!header)
			return !reader->quick;
		flow->flags = flow->family == BW_IPV4 ?
				      bw_icmp_flags(bw_get8(header, 0), bw_get8(header, 1)) :
				      bw_icmpv6_flags(bw_get8(header, 0), payload, &flow->src);
		return bw_parse_echo(reader, payload, bw_get8(header, 0), flow);
	}
	return true;
}
