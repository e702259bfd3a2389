/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared lookup at a hook, which knows the interface and the requests that went out. */
#pragma once

#include "packet/source.h"
#include "slots.h"

BW_INLINE __u32 bw_frame_zones_off(const struct bw_frame *frame)
{
	const struct bw_filter filter = bw_own_filter(0);

	return bw_zones_off(&filter.slot[BW_SLOT_LISTS], bw_own_interface(frame));
}

/* The zones that exempt @addr. */
BW_OUTLINE __u32 bw_own_exempting(const struct bw_addr *addr, __u32 family)
{
	const struct bw_filter filter = bw_own_filter(0);

	if (!bw_has_exempt(bw_constants.lists) || !addr)
		return 0;
	return bw_zones_exempting(&filter.slot[BW_SLOT_LISTS], addr, family);
}

BW_INLINE __u32 bw_flow_zones_off(const struct bw_flow *flow)
{
	if (!bw_has_exempt(bw_constants.lists))
		return 0;
	return bw_own_exempting(&flow->src, flow->family) |
	       bw_own_exempting(&flow->dst, flow->family);
}

/* Whether inbound lists let @flow pass. @counts is true if all that hold it only count. */
BW_INLINE bool bw_flow_is_reply(const struct bw_flow *flow, enum bw_family family, bool counts)
{
	return flow->flags & BW_FLOW_REPLY ||
	       (bw_constants.requests && !bw_is_egress() && bw_flow_may_answer_request(flow) &&
		bw_request_was_sent(&bw_requests, flow, family, counts));
}

BW_OUTLINE int bw_odd_frame_is_reply(struct bw_frame *frame, __u32 counts)
{
	struct bw_flow flow = { .flags = 0 };

	if (!bw_parse_quick(frame, true, &flow) &&
	    bw_parse_thorough(frame, true, &flow) != BW_PARSE_IP)
		return false;
	bw_flow_unmap_source(&flow);
	return bw_flow_is_reply(&flow, flow.family, counts);
}

/* A lean shape has read only the source, and reads the rest when an inbound list holds that. */
BW_INLINE bool bw_frame_is_reply(struct bw_frame *frame, enum bw_family family, bool counts)
{
	struct bw_flow flow;

	if (bw_parse_ordinary_flow(frame, family, BW_UDP, &flow))
		return bw_flow_is_reply(&flow, family, counts);
	if (bw_parse_ordinary_flow(frame, family, BW_TCP, &flow))
		return bw_flow_is_reply(&flow, family, counts);
	return bw_odd_frame_is_reply(frame, counts);
}

/* Only a lean shape needs @frame. */
BW_INLINE struct bw_verdict bw_judge_source(struct bw_frame *frame, struct bw_flow *flow,
					    enum bw_family family, __u32 zones_off)
{
	const struct bw_filter filter = bw_own_filter(zones_off);
	const struct bw_evidence evidence = bw_gather_family(&filter, flow, family);
	const bool counts = !bw_hits_get(evidence.hits, BW_MODE_INBOUND);

	if (BW_HAS(MODES) && bw_hits_inbound(evidence.hits) &&
	    (BW_HAS(FLOWS) ? bw_flow_is_reply(flow, family, counts) :
			     bw_frame_is_reply(frame, family, counts)))
		flow->flags |= BW_FLOW_REPLY;
	return bw_decide(&evidence, flow);
}

BW_INLINE struct bw_verdict bw_judge_any_source(struct bw_flow *flow, __u32 zones_off)
{
	return flow->family == BW_IPV4 ? bw_judge_source(NULL, flow, BW_IPV4, zones_off) :
					 bw_judge_source(NULL, flow, BW_IPV6, zones_off);
}

/*
 * With both addresses to judge, each gets a function of its own, which the verifier walks once and
 * which leaves room on the stack. Such a function can return only a number.
 */
BW_INLINE __u32 bw_verdict_pack(struct bw_verdict verdict)
{
	return verdict.outcome << 16 | verdict.list;
}

BW_INLINE struct bw_verdict bw_verdict_unpack(__u32 packed)
{
	return (struct bw_verdict){ packed >> 16, (__u16)packed };
}

BW_OUTLINE __u32 bw_own_source(struct bw_flow *flow, __u32 zones_off)
{
	return BW_HAS(ROUTING) && flow ? bw_verdict_pack(bw_judge_any_source(flow, zones_off)) : 0;
}

BW_OUTLINE __u32 bw_own_destination(const struct bw_flow *flow, __u32 zones_off)
{
	const struct bw_filter filter = bw_own_filter(zones_off);

	return BW_HAS(ROUTING) && flow ? bw_verdict_pack(bw_lookup_destination(&filter, flow)) : 0;
}

BW_INLINE struct bw_verdict bw_judge_destination(const struct bw_flow *flow, __u32 zones_off)
{
	const bool any = bw_constants.lists->destinations.count;

	return bw_verdict_unpack(any ? bw_own_destination(flow, zones_off) : 0);
}

BW_INLINE struct bw_verdict bw_judge_arriving(const struct bw_frame *frame, struct bw_flow *flow,
					      __u32 exempt)
{
	const __u32 zones_off = bw_frame_zones_off(frame) | exempt;
	struct bw_verdict verdict;

	if (!BW_HAS(ROUTING))
		return bw_judge_any_source(flow, 0);
	verdict = bw_verdict_unpack(bw_own_source(flow, zones_off));
	if (bw_outcome_drops(verdict.outcome))
		return verdict;
	return bw_verdict_worse(verdict, bw_judge_destination(flow, zones_off));
}

/* Only a flow whose reply would be stopped for not being known as one takes room in the table. */
BW_INLINE void bw_note_request(const struct bw_flow *flow, __u32 zones_off)
{
	struct bw_flow reply = bw_flow_mirror(flow);
	__u32 unasked;

	if (!bw_flow_may_answer_request(&reply))
		return;
	unasked = bw_verdict_unpack(bw_own_source(&reply, zones_off)).outcome;
	if (BW_LIKELY(unasked < BW_COUNTED))
		return;
	reply.flags |= BW_FLOW_REPLY;
	if (unasked != bw_verdict_unpack(bw_own_source(&reply, zones_off)).outcome)
		bw_request_note(&bw_requests, &reply, reply.family, unasked == BW_COUNTED);
}

BW_INLINE struct bw_verdict bw_judge_leaving(const struct bw_frame *frame,
					     const struct bw_flow *flow, __u32 exempt)
{
	const __u32 zones_off = bw_frame_zones_off(frame) | exempt;
	const struct bw_verdict verdict = bw_judge_destination(flow, zones_off);

	if (bw_constants.requests && !bw_outcome_drops(verdict.outcome))
		bw_note_request(flow, zones_off);
	return verdict;
}
