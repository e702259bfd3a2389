/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared lookup at a hook, which knows the interface and the requests that went out. */
#pragma once

#include "mtu.h"
#include "tickets.h"

/*
 * The steps below are functions of their own, which the verifier walks once and which leave
 * room on the stack. Such a function can return only a number.
 */
BW_INLINE __u32 bw_verdict_pack(struct bw_verdict verdict)
{
	return verdict.outcome << 16 | verdict.list;
}

BW_INLINE struct bw_verdict bw_verdict_unpack(__u32 packed)
{
	return (struct bw_verdict){ packed >> 16, (__u16)packed };
}

BW_INLINE struct bw_verdict bw_judge_family(struct bw_frame *frame, struct bw_flow *flow,
					    enum bw_family family, __u32 zones_off)
{
	const struct bw_filter filter = bw_own_filter(zones_off);
	const struct bw_evidence evidence = bw_gather_family(&filter, flow, family);

	if (bw_reply_matters(&evidence) && bw_is_reply(frame, flow, family, &evidence))
		flow->flags |= BW_FLOW_REPLY;
	return bw_decide(&evidence, flow);
}

BW_INLINE struct bw_verdict bw_judge_either_family(struct bw_frame *frame, struct bw_flow *flow,
						   __u32 zones_off)
{
	return flow->family == BW_IPV4 ? bw_judge_family(frame, flow, BW_IPV4, zones_off) :
					 bw_judge_family(frame, flow, BW_IPV6, zones_off);
}

BW_OUTLINE __u32 bw_own_source(struct bw_frame *frame, struct bw_flow *flow, __u32 zones_off)
{
	BW_KEEP(frame);
	BW_KEEP(zones_off);
	return flow ? bw_verdict_pack(bw_judge_either_family(frame, flow, zones_off)) : 0;
}

BW_OUTLINE __u32 bw_own_destination(const struct bw_flow *flow, __u32 zones_off)
{
	const struct bw_filter filter = bw_own_filter(zones_off);

	return BW_HAS(ROUTING) && flow ? bw_verdict_pack(bw_lookup_destination(&filter, flow)) : 0;
}

BW_INLINE struct bw_verdict bw_judge_source(struct bw_frame *frame, struct bw_flow *flow,
					    __u32 zones_off)
{
	return bw_verdict_unpack(bw_own_source(frame, flow, zones_off));
}

BW_INLINE struct bw_verdict bw_judge_destination(const struct bw_flow *flow, __u32 zones_off)
{
	const bool any = BW_HAS(ROUTING) && bw_own_header()->destinations.count;

	return bw_verdict_unpack(any ? bw_own_destination(flow, zones_off) : 0);
}

/* Whether a list or a ban holds the packet, even if only to count it. */
BW_INLINE bool bw_verdict_holds(struct bw_verdict verdict)
{
	return verdict.outcome >= BW_COUNTED;
}

BW_OUTLINE __u32 bw_own_exempting(const struct bw_addr *addr, __u32 family)
{
	const struct bw_filter filter = bw_own_filter(0);

	if (!bw_has_exempt(bw_own_header()) || !addr)
		return 0;
	return bw_zones_exempting(&filter.slot[BW_SLOT_LISTS], addr, family);
}

/* The zones that exempt the receiver of @flow, whether it shows that address or a translated one.
 */
BW_INLINE __u32 bw_zones_of_receiver(const struct bw_flow *flow)
{
	return bw_has_exempt(bw_own_header()) ?
		       bw_own_exempting(&flow->dst, flow->family) | bw_exempt_flow_find(flow) :
		       0;
}

BW_INLINE __u32 bw_zones_of_sender(const struct bw_flow *flow)
{
	return bw_has_exempt(bw_own_header()) ? bw_own_exempting(&flow->src, flow->family) : 0;
}

/* Sets @mirror, which may be @flow. Inlined, its copy would stay on the stack below the lookups. */
BW_OUTLINE int bw_own_mirror(const struct bw_flow *flow, struct bw_flow *mirror)
{
	if (flow && mirror)
		*mirror = bw_flow_mirror(flow);
	return 0;
}

/* The outcome for the peer that @error is about; BW_LISTED if it names none. It spoils @error. */
BW_INLINE __u32 bw_judge_quoted_peer(struct bw_frame *frame, struct bw_flow *error, __u32 zones_off)
{
	struct bw_flow *quoted = error; /* the stack has no room for another flow */
	struct bw_verdict peer;

	if (!bw_mtu_error_unwrap(frame, quoted))
		return BW_LISTED;
	bw_own_mirror(quoted, quoted);
	zones_off |= bw_zones_of_sender(quoted) | bw_zones_of_receiver(quoted);
	quoted->flags |= BW_FLOW_REPLY;
	peer = bw_judge_source(frame, quoted, zones_off);
	bw_own_mirror(quoted, quoted);
	return bw_verdict_worse(peer, bw_judge_destination(quoted, zones_off)).outcome;
}

/* A path MTU error fares no worse than its peer, while the budget lasts. */
BW_INLINE bool bw_mtu_error_is_spared(struct bw_frame *frame, struct bw_flow *error,
				      struct bw_verdict router, __u32 zones_off)
{
	const __u32 peer = bw_judge_quoted_peer(frame, error, zones_off);

	bw_parse_thorough(frame, bw_is_ethernet(), error);
	bw_flow_unmap_source(error);
	if (router.outcome == BW_COUNTED)
		return peer < BW_COUNTED;
	return !bw_outcome_drops(peer) &&
	       bw_mtu_budget_draw(error->src.word[0] ^ error->src.word[1]);
}

BW_INLINE struct bw_verdict bw_judge_arriving(struct bw_frame *frame, struct bw_flow *flow,
					      __u32 zones_off)
{
	const bool mixed = BW_HAS(ROUTING) && bw_flow_is_mixed(flow);
	struct bw_verdict source, destination = { BW_CLEAR, 0 };

	/* Unmapping the source loses a true IPv6 destination. */
	if (BW_UNLIKELY(mixed))
		destination = bw_judge_destination(flow, zones_off);
	bw_flow_unmap_source(flow);
	/* The shape for tuples has the stack to do without a call. */
	source = BW_HAS(FLOWS) && !BW_HAS(ROUTING) ? bw_judge_either_family(frame, flow, 0) :
						     bw_judge_source(frame, flow, zones_off);
	if (BW_UNLIKELY(flow->flags & BW_FLOW_TOO_BIG) && bw_verdict_holds(source) &&
	    bw_mtu_error_is_spared(frame, flow, source, zones_off))
		source = (struct bw_verdict){ BW_ALLOWED, 0 };
	if (bw_outcome_drops(source.outcome))
		return source;
	return bw_verdict_worse(source,
				mixed ? destination : bw_judge_destination(flow, zones_off));
}

/* Only a flow whose reply would be stopped for not being known as one takes room in the table. */
BW_INLINE void bw_note_request(struct bw_frame *frame, struct bw_flow *reply, __u32 zones_off)
{
	struct bw_verdict unasked;

	if (reply->flags & BW_FLOW_REPLY || !bw_flow_may_answer_request(reply))
		return;
	unasked = bw_judge_source(frame, reply, zones_off);
	if (BW_LIKELY(!bw_verdict_holds(unasked)))
		return;
	reply->flags |= BW_FLOW_REPLY;
	if (unasked.outcome != bw_judge_source(frame, reply, zones_off).outcome)
		bw_expect_reply(frame, reply,
				unasked.outcome == BW_COUNTED ? BW_REQUEST_COUNTED :
								BW_REQUEST_INBOUND);
}

BW_INLINE struct bw_verdict bw_judge_leaving(struct bw_frame *frame, const struct bw_flow *flow,
					     __u32 zones_off)
{
	struct bw_verdict verdict = bw_judge_destination(flow, zones_off);
	struct bw_flow reply = { .flags = 0 };

	/* Only an exempt client's TCP is ever noted. */
	if (!bw_has_requests() || (flow->protocol == BW_TCP && !bw_has_exempt(bw_own_header())))
		return verdict;
	bw_own_mirror(flow, &reply);
	if (bw_flow_is_nameless(flow))
		reply.flags |= BW_FLOW_REPLY;
	if (bw_has_exempt(bw_own_header()) &&
	    (bw_verdict_holds(verdict) ||
	     bw_verdict_holds(bw_judge_source(frame, &reply, zones_off)))) {
		zones_off |= bw_exempt_flow_follow(frame, &reply);
		verdict = bw_judge_destination(flow, zones_off);
	}
	if (!bw_outcome_drops(verdict.outcome))
		bw_note_request(frame, &reply, zones_off);
	return verdict;
}

/* The verdict on @frame, which was parsed into @flow. An arriving flow's source gets unmapped. */
BW_INLINE struct bw_verdict bw_judge(struct bw_frame *frame, struct bw_flow *flow)
{
	const __u32 of_sender = bw_zones_of_sender(flow);
	const __u32 zones_off = bw_frame_zones_off(frame) | of_sender | bw_zones_of_receiver(flow);
	struct bw_verdict verdict;

	if (bw_is_egress())
		return bw_judge_leaving(frame, flow, zones_off);
	verdict = bw_judge_arriving(frame, flow, zones_off);
	if (of_sender && !bw_outcome_drops(verdict.outcome))
		bw_ticket_leave(frame, of_sender);
	return verdict;
}
