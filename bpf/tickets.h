/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Following an exempt client through NAT, after which its packets no longer show its address.
 *
 * As such a packet arrives it leaves a ticket, under a hash of what NAT does not change. As it goes
 * out it takes the ticket back, and its translated flow is noted with the zones that exempt the
 * client. Those zones are then off for that flow, in both directions.
 */
#pragma once

#include "packet/parse.h"
#include "replies.h"

#define BW_TICKET_PAYLOAD_BYTES 16

/* Zones are numbered anew for each image, so a note holds only while the exempt lists stay. */
BW_INLINE __u64 bw_exempt_salt(void)
{
	return bw_own_header()->exempt.digest;
}

/*
 * Tells this packet from other clients' to the same port: by its IP header's identification, and
 * by TCP's sequence numbers or the first bytes of any other protocol's data.
 */
BW_OUTLINE __u64 bw_ticket_hash(struct bw_frame *frame)
{
	__u64 copy[BW_TICKET_PAYLOAD_BYTES / 8] = { 0 }, bytes = 0;
	const struct bw_reader reader = { .frame = frame, .copy = copy };
	struct bw_payload payload = { 0 };
	struct bw_flow flow = { .flags = 0 };

	BW_KEEP(frame);
	if (!bw_has_exempt(bw_own_header()))
		return 0;
	bw_parse_from(frame, bw_is_ethernet(), bw_parse_start(frame, bw_is_ethernet()), &flow,
		      &payload);
	if (bw_read_payload(&reader, &payload, sizeof(copy)))
		bytes = flow.protocol == BW_TCP ?
				(__u64)bw_get32(copy, 4) << 32 | bw_get32(copy, 8) :
				copy[1];
	flow.src = (struct bw_addr){ { payload.identification, bytes >> 32, (__u32)bytes } };
	flow.src_port = 0;
	if (!(flow.flags & BW_FLOW_PORTS))
		flow.dst_port = 0;
	return bw_request_hash(&flow, BW_IPV6, bw_exempt_salt());
}

BW_INLINE __u64 *bw_ticket_at(__u64 hash)
{
	__u64 index = hash >> 50;

	BW_OPAQUE(index);
	return &bw_own_requests()->ticket[index % BW_TICKETS];
}

/* A ticket has 32 bits of its hash above its zones. */
BW_INLINE void bw_ticket_leave(struct bw_frame *frame, __u32 zones)
{
	const __u64 hash = bw_ticket_hash(frame);

	*bw_ticket_at(hash) = hash >> 18 << 32 | zones;
}

/* Returns its zones, or 0 if @frame left none. */
BW_INLINE __u32 bw_ticket_take(struct bw_frame *frame)
{
	const __u64 hash = bw_ticket_hash(frame), ticket = BW_ACQUIRE(*bw_ticket_at(hash));

	if (ticket >> 32 != (__u32)(hash >> 18))
		return 0;
	*bw_ticket_at(hash) = 0;
	return ticket;
}

/* An ICMP error or a later fragment names no flow, and so goes by the note of its two addresses. */
BW_INLINE bool bw_flow_is_nameless(const struct bw_flow *flow)
{
	return (flow->flags & (BW_FLOW_REPLY | BW_FLOW_PORTS)) == BW_FLOW_REPLY;
}

BW_INLINE bool bw_flow_is_named(const struct bw_flow *flow)
{
	return !bw_flow_is_nameless(flow) &&
	       (flow->flags & BW_FLOW_PORTS || bw_flow_may_answer_request(flow));
}

BW_INLINE __u64 bw_exempt_pair_hash(const struct bw_flow *reply)
{
	const struct bw_flow pair = { .src = reply->src,
				      .dst = reply->dst,
				      .protocol = BW_PROTOCOL_UNKNOWN };

	return bw_request_hash(&pair, BW_IPV6, bw_exempt_salt());
}

/* The zones that exempt the client to which NAT will give @reply, or 0. */
BW_OUTLINE __u32 bw_exempt_flow_find(const struct bw_flow *reply)
{
	__u32 seconds = BW_REQUEST_TCP_SECONDS;
	__u64 hash, way;

	if (!bw_has_exempt(bw_own_header()) || !reply)
		return 0;
	if (bw_flow_is_named(reply))
		hash = bw_request_hash(reply, BW_IPV6, bw_exempt_salt());
	else if (bw_flow_is_nameless(reply))
		hash = bw_exempt_pair_hash(reply);
	else
		return 0;
	if (reply->protocol != BW_TCP)
		seconds = BW_REQUEST_SECONDS;
	way = bw_request_find(hash, BW_REQUEST_EXEMPT, seconds);
	BW_OPAQUE(way);
	if (way >= BW_REQUEST_WAYS)
		return 0;
	return bw_own_requests()
		->zones[bw_request_bucket(hash, BW_REQUEST_EXEMPT) % BW_REQUEST_SIDE_BUCKETS][way];
}

/* The zones that exempt the client that sent @frame, which is leaving, and which @reply answers. */
BW_OUTLINE __u32 bw_exempt_flow_follow(struct bw_frame *frame, const struct bw_flow *reply)
{
	__u32 zones;

	BW_KEEP(frame);
	if (!bw_has_exempt(bw_own_header()) || !reply)
		return 0;
	zones = bw_ticket_take(frame);
	if (!zones)
		return bw_exempt_flow_find(reply);
	bw_request_note(bw_exempt_pair_hash(reply), BW_REQUEST_EXEMPT, zones);
	if (bw_flow_is_named(reply))
		bw_request_note(bw_request_hash(reply, BW_IPV6, bw_exempt_salt()),
				BW_REQUEST_EXEMPT, zones);
	return zones;
}
