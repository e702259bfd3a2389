/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From an IP header to a flow. */
#pragma once

#include "transport.h"

#define BW_IPV4_BYTES 20
#define BW_IPV4_PLAIN 0x45 /* the first byte of a header with no options */
#define BW_IPV4_MORE_FRAGMENTS 0x2000
#define BW_IPV4_FRAGMENT_OFFSET 0x1fff

#define BW_IPV6_BYTES 40
#define BW_IPV6_FLOW_LABEL 0xfffff
#define BW_IPV6_MORE_FRAGMENTS 0x0001
#define BW_IPV6_FRAGMENT_OFFSET 0xfff8
#define BW_EXTENSIONS_MAX 16

enum bw_extension {
	BW_HOP_BY_HOP = 0,
	BW_ROUTING = 43,
	BW_FRAGMENT = 44,
	BW_AUTHENTICATION = 51,
	BW_DESTINATION = 60,
};

/*
 * Sets the payload's end from the header's length field, where 0 is a packet of over 64 KiB. The
 * quick pass takes only packets whose end it sees.
 */
BW_INLINE bool bw_payload_set_end(const struct bw_reader *reader, struct bw_payload *payload,
				  __u32 start, __u32 length)
{
	payload->end = reader->quick || length ? start + length : ~0U;
	return !reader->quick || bw_reader_reaches(reader, payload->end);
}

BW_INLINE struct bw_addr bw_get_ipv4(const void *header, __u32 offset)
{
	return (struct bw_addr){ { bw_get32(header, offset) } };
}

BW_INLINE enum bw_parse bw_parse_ipv4(const struct bw_reader *reader, __u32 offset,
				      struct bw_flow *flow, struct bw_payload *payload)
{
	const void *header = bw_read(reader, offset, BW_IPV4_BYTES);
	__u16 fragment;
	__u8 first;

	if (!header)
		return BW_PARSE_CUT_OFF;
	*payload = (struct bw_payload){ .offset = offset + BW_IPV4_BYTES,
					.identification = bw_get16(header, 4) };
	first = bw_get8(header, 0);
	if (BW_UNLIKELY(first != BW_IPV4_PLAIN)) {
		if (reader->quick || first < BW_IPV4_PLAIN || first > 0x4f)
			return BW_PARSE_CUT_OFF;
		payload->offset = offset + (first & 0xf) * 4;
	}
	if (!bw_payload_set_end(reader, payload, offset, bw_get16(header, 2)))
		return BW_PARSE_CUT_OFF;
	*flow = (struct bw_flow){
		.src = bw_get_ipv4(header, 12),
		.dst = bw_get_ipv4(header, 16),
		.protocol = bw_get8(header, 9),
		.family = BW_IPV4,
	};
	fragment = bw_get16(header, 6);
	payload->first_fragment = fragment & BW_IPV4_MORE_FRAGMENTS;
	if (BW_UNLIKELY(fragment & BW_IPV4_FRAGMENT_OFFSET))
		bw_flow_later_fragment(flow);
	else if (!bw_parse_transport(reader, payload, flow))
		return BW_PARSE_CUT_OFF;
	return BW_PARSE_IP;
}

BW_INLINE bool bw_is_extension(__u8 protocol)
{
	return protocol == BW_HOP_BY_HOP || protocol == BW_ROUTING || protocol == BW_FRAGMENT ||
	       protocol == BW_AUTHENTICATION || protocol == BW_DESTINATION;
}

enum bw_chain {
	BW_CHAIN_GOES_ON,
	BW_CHAIN_CUT_OFF,
	BW_CHAIN_LATER_FRAGMENT,
};

/* Moves @payload past one extension header. Returns an enum bw_chain. */
BW_OUTLINE int bw_skip_extension(struct bw_frame *frame, struct bw_payload *payload,
				 struct bw_flow *flow)
{
	__u64 copy = 0;
	const struct bw_reader reader = { .frame = frame, .copy = &copy };
	const void *header = payload ? bw_read_payload(&reader, payload, sizeof(copy)) : NULL;
	__u8 type;

	if (!header || !flow)
		return BW_CHAIN_CUT_OFF;
	type = flow->protocol;
	flow->protocol = bw_get8(header, 0);
	payload->offset += 8;
	if (type != BW_FRAGMENT) {
		payload->offset += bw_get8(header, 1) * (type == BW_AUTHENTICATION ? 4 : 8);
		return BW_CHAIN_GOES_ON;
	}
	payload->first_fragment |= bw_get16(header, 2) & BW_IPV6_MORE_FRAGMENTS;
	return bw_get16(header, 2) & BW_IPV6_FRAGMENT_OFFSET ? BW_CHAIN_LATER_FRAGMENT :
							       BW_CHAIN_GOES_ON;
}

/* False if no transport header can be reached. */
BW_INLINE bool bw_skip_extensions(struct bw_frame *frame, struct bw_payload *payload,
				  struct bw_flow *flow)
{
	int chain = BW_CHAIN_GOES_ON;

	for (__u32 count = 0; count < BW_EXTENSIONS_MAX; count++) {
		if (!bw_is_extension(flow->protocol))
			break;
		chain = bw_skip_extension(frame, payload, flow);
		if (chain != BW_CHAIN_GOES_ON)
			break;
	}
	if (chain == BW_CHAIN_LATER_FRAGMENT) {
		bw_flow_later_fragment(flow);
		return false;
	}
	if (!bw_is_extension(flow->protocol))
		return true;
	flow->protocol = BW_PROTOCOL_UNKNOWN;
	flow->flags =
		chain == BW_CHAIN_GOES_ON || payload->first_fragment ? BW_FLOW_HIDES_PORTS : 0;
	return false;
}

BW_INLINE struct bw_addr bw_get_ipv6(const void *header, __u32 offset)
{
	return (struct bw_addr){ { bw_get32(header, offset), bw_get32(header, offset + 4),
				   bw_get32(header, offset + 8), bw_get32(header, offset + 12) } };
}

BW_INLINE enum bw_parse bw_parse_ipv6(const struct bw_reader *reader, __u32 offset,
				      struct bw_flow *flow, struct bw_payload *payload)
{
	const void *header = bw_read(reader, offset, BW_IPV6_BYTES);

	if (!header || bw_get8(header, 0) >> 4 != 6)
		return BW_PARSE_CUT_OFF;
	*payload = (struct bw_payload){ .offset = offset + BW_IPV6_BYTES,
					.identification = bw_get32(header, 0) & BW_IPV6_FLOW_LABEL,
					.on_link = bw_get8(header, 7) == 255 };
	if (!bw_payload_set_end(reader, payload, payload->offset, bw_get16(header, 4)))
		return BW_PARSE_CUT_OFF;
	*flow = (struct bw_flow){
		.src = bw_get_ipv6(header, 8),
		.dst = bw_get_ipv6(header, 24),
		.protocol = bw_get8(header, 6),
		.family = BW_IPV6,
	};
	if (reader->quick) {
		if (!flow->src.word[0] || bw_is_extension(flow->protocol) ||
		    !bw_parse_transport(reader, payload, flow))
			return BW_PARSE_CUT_OFF;
		return BW_PARSE_IP;
	}
	if (bw_skip_extensions(reader->frame, payload, flow))
		bw_parse_transport(reader, payload, flow);
	bw_flow_unmap(flow);
	return BW_PARSE_IP;
}
