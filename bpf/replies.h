/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Whether a packet is a reply, which inbound lists let pass. TCP and ICMP errors say so themselves.
 * Any other is a reply if the egress hook has noted the flow that it answers.
 *
 * A packet that is forwarded from a local address to a public one has yet to be translated, and a
 * tc program after ours may do that, as Cilium's does. Its reply then comes to an address and port
 * that we never saw. So such a flow is noted a second time without them, and that note admits only
 * what the host would neither forward as it is nor hand to a socket.
 */
#pragma once

#include "packet/transport.h"
#include "request_table.h"

/* A tunnel, or any other protocol of which only the addresses tell one flow from another. */
BW_INLINE bool bw_protocol_is_opaque(__u8 protocol)
{
	return protocol != BW_TCP && protocol != BW_UDP && protocol != BW_ICMP &&
	       protocol != BW_ICMPV6 && protocol != BW_PROTOCOL_UNKNOWN;
}

/* Whether only the table can tell that @flow is a reply. */
BW_INLINE bool bw_flow_may_answer_request(const struct bw_flow *flow)
{
	if (flow->protocol == BW_UDP)
		return flow->flags & BW_FLOW_PORTS;
	return flow->flags & BW_FLOW_ECHO_REPLY || bw_protocol_is_opaque(flow->protocol);
}

/* The hash of @reply without what NAT changes. */
BW_INLINE __u64 bw_translated_hash(const struct bw_flow *reply)
{
	const struct bw_flow remote = { .src = reply->src,
					.src_port = reply->protocol == BW_UDP ? reply->src_port : 0,
					.protocol = reply->protocol };

	return bw_request_hash(&remote, BW_IPV6, 1);
}

BW_OUTLINE int bw_answers_translated(struct bw_frame *frame, const struct bw_flow *flow, __u32 kind)
{
	BW_KEEP(frame);
	return bw_has_requests() && flow &&
	       bw_request_find(bw_translated_hash(flow), kind, BW_REQUEST_SECONDS) >= 0 &&
	       !bw_forwards_to(frame, &flow->dst, flow->family) &&
	       !(flow->protocol == BW_UDP && bw_has_listener(frame, flow));
}

BW_INLINE bool bw_reply_matters(const struct bw_evidence *evidence)
{
	return BW_HAS(MODES) && bw_hits_inbound(evidence->hits);
}

BW_INLINE bool bw_is_reply(struct bw_frame *frame, const struct bw_flow *flow,
			   enum bw_family family, const struct bw_evidence *evidence)
{
	const enum bw_request_kind kind = bw_hits_get(evidence->hits, BW_MODE_INBOUND) ?
						  BW_REQUEST_INBOUND :
						  BW_REQUEST_COUNTED;

	if (flow->flags & BW_FLOW_REPLY)
		return true;
	if (!bw_has_requests() || bw_is_egress() || !bw_flow_may_answer_request(flow))
		return false;
	if (bw_request_find(bw_request_hash(flow, family, 0), kind, BW_REQUEST_SECONDS) >= 0)
		return true;
	return BW_UNLIKELY(bw_own_requests()->translated) &&
	       bw_answers_translated(frame, flow, kind);
}

/* Makes @reply one. @frame is the request, as it leaves. */
BW_OUTLINE int bw_expect_reply(struct bw_frame *frame, const struct bw_flow *reply, __u32 kind)
{
	BW_KEEP(frame);
	if (!bw_has_requests() || !reply)
		return 0;
	bw_request_note(bw_request_hash(reply, BW_IPV6, 0), kind, 0);
	if (!bw_addr_is_local(&reply->dst, reply->family) ||
	    bw_addr_is_local(&reply->src, reply->family) ||
	    !bw_forwards_to(frame, &reply->dst, reply->family))
		return 0;
	bw_own_requests()->translated = 1;
	return bw_request_note(bw_translated_hash(reply), kind, 0);
}
