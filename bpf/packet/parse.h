/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a frame to a flow. @ethernet is false on a link whose frames start with the IP header. */
#pragma once

#include "ip.h"
#include "link.h"

/* @offset is that of an EtherType, or without @ethernet that of the IP header. */
BW_INLINE enum bw_parse bw_parse_with(const struct bw_reader *reader, bool ethernet, __u32 offset,
				      struct bw_flow *flow, struct bw_payload *payload)
{
	const int type =
		ethernet ? bw_parse_ethernet(reader, &offset) : bw_parse_bare(reader, offset);

	if (BW_LIKELY(type == ETH_P_IP))
		return bw_parse_ipv4(reader, offset, flow, payload);
	if (type == ETH_P_IPV6)
		return bw_parse_ipv6(reader, offset, flow, payload);
	return type < 0 ? BW_PARSE_CUT_OFF : BW_PARSE_NOT_IP;
}

/* True for an ordinary IP packet, which then lies wholly in the linear area. */
BW_INLINE bool bw_parse_quick(struct bw_frame *frame, bool ethernet, struct bw_flow *flow)
{
	const struct bw_reader reader = { .frame = frame, .quick = true };
	struct bw_payload payload;

	return bw_parse_with(&reader, ethernet, ethernet ? BW_ETHERTYPE_AT : 0, flow, &payload) ==
	       BW_PARSE_IP;
}

/* A frame from its EtherType to TCP's flags behind a VLAN tag and IPv6, with IP's header aligned.
 */
#define BW_HEAD_START BW_ETHERTYPE_AT
#define BW_HEAD_END 74
struct bw_head {
	__u16 padding;
	char bytes[BW_HEAD_END - BW_HEAD_START];
} __attribute__((__aligned__(8)));

/*
 * True for an ordinary IP packet in an Ethernet frame of @length bytes, linear or not. At a jumbo
 * MTU, mlx5 makes no byte linear, and each copy costs more than a lookup. So this makes only one.
 */
BW_INLINE bool bw_parse_head(struct bw_frame *frame, __u64 length, struct bw_flow *flow)
{
	struct bw_head head = { 0 };
	const struct bw_reader reader = {
		.window = { head.bytes, BW_HEAD_START, BW_HEAD_END, length }, .quick = true
	};
	__u64 bytes = (length < BW_HEAD_END ? length : BW_HEAD_END) - BW_HEAD_START;
	struct bw_payload payload;

	BW_OPAQUE(bytes);
	if (bytes > sizeof(head.bytes))
		return false;
	BW_OPAQUE(bytes);
	return bytes >= 2 && bw_frame_copy(frame, BW_HEAD_START, head.bytes, bytes) &&
	       bw_parse_with(&reader, true, BW_ETHERTYPE_AT, flow, &payload) == BW_PARSE_IP;
}

/* The same on a stack frame of its own. */
BW_OUTLINE int bw_parse_head_apart(struct bw_frame *frame, __u64 length, struct bw_flow *flow)
{
	return flow && bw_parse_head(frame, length, flow);
}

/* bw_parse_with() for any frame. Returns an enum bw_parse. @payload may be NULL. */
BW_OUTLINE int bw_parse_from(struct bw_frame *frame, int ethernet, __u32 offset,
			     struct bw_flow *flow, struct bw_payload *payload)
{
	__u64 copy[BW_HEADER_BYTES_MAX / 8] = { 0 };
	const struct bw_reader reader = { .frame = frame, .copy = copy };
	struct bw_payload found = { 0 };
	const enum bw_parse parsed =
		flow ? bw_parse_with(&reader, ethernet, offset, flow, &found) : BW_PARSE_CUT_OFF;

	if (payload)
		*payload = found;
	return parsed;
}

/* Where bw_parse_from() starts. Callers skip the tags themselves, which keeps the stack shallow. */
BW_INLINE __u32 bw_parse_start(struct bw_frame *frame, bool ethernet)
{
	return ethernet ? bw_skip_all_tags(frame, BW_ETHERTYPE_AT) : 0;
}

BW_INLINE enum bw_parse bw_parse_thorough(struct bw_frame *frame, bool ethernet,
					  struct bw_flow *flow)
{
	return bw_parse_from(frame, ethernet, bw_parse_start(frame, ethernet), flow, NULL);
}
