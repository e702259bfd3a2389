/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The limits at a hook, which knows the interface, the clock and what the kernel has merged. */
#pragma once

#include "judge.h"
#include "limit/apply.h"
#include "packet/source.h"
#include "report.h"

/* The loader puts the limiter in its place, as with those of slots.h. */
__weak struct bw_limiter_clock bw_limiter SEC(".data.limiter");

/* At tc, one frame can be many packets that GRO has merged. */
BW_INLINE __u64 bw_frame_packets(const struct bw_frame *frame)
{
#ifdef BW_TC
	return frame->gso_segs ?: 1;
#else
	(void)frame;
	return 1;
#endif
}

/* The zones whose limits have met @frame on a lower interface. An upper one is in tc mode. */
BW_INLINE __u32 bw_frame_zones_charged(const struct bw_frame *frame)
{
#ifdef BW_TC
	const struct bw_filter filter = bw_own_filter(0);

	return bw_zones_off(&filter.slot[BW_SLOT_LISTS], bw_own_interface(frame) | BW_BENEATH);
#else
	(void)frame;
	return 0;
#endif
}

BW_INLINE bool bw_has_limits(void)
{
	return BW_HAS(LIMITS) && bw_constants.rules.count && !bw_is_egress();
}

BW_INLINE __u32 bw_own_limit(__u32 index, const struct bw_arrival *arrival)
{
	return bw_limit_apply(&bw_constants.rules, &bw_constants.rules.limit[index],
			      (char *)&bw_limiter, arrival);
}

/*
 * Each limit has code of its own, from which the verifier deletes what that limit does not use. In
 * a loop, newer verifiers lose track of the rules, and take minutes to give up.
 */
#define BW_LATER_LIMITS(X) \
	X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
_Static_assert(BW_LIMITS_MAX == 16, "BW_LATER_LIMITS is out of step");

#define BW_DEFINE_LIMIT(n)                                                           \
	BW_OUTLINE __u32 bw_own_limit##n(const struct bw_arrival *arrival)           \
	{                                                                            \
		return BW_HAS(LIMITS) && (n) < bw_constants.rules.count && arrival ? \
			       bw_own_limit(n, arrival) :                            \
			       0;                                                    \
	}
BW_DEFINE_LIMIT(0)
BW_LATER_LIMITS(BW_DEFINE_LIMIT)

#define BW_CALL_LIMIT(n)                                                                     \
	if ((n) < bw_constants.rules.count &&                                                \
	    arrival->traffic & bw_constants.rules.limit[n].sees && !bw_limit_drops(counter)) \
		counter = bw_limit_worse(counter, bw_own_limit##n(arrival));

/* Takes what the first limit said. */
BW_INLINE __u32 bw_later_limits(const struct bw_arrival *arrival, __u32 counter)
{
	BW_LATER_LIMITS(BW_CALL_LIMIT)
	return counter;
}

BW_INLINE void bw_arrival_complete(struct bw_arrival *arrival, const struct bw_frame *frame,
				   __u64 bytes)
{
	arrival->bytes = bytes;
	arrival->packets = bw_frame_packets(frame);
	arrival->now = (bpf_jiffies64() * bw_limiter.tick + bw_limiter.start) & ~BW_BUDGET_BANNED;
}

BW_OUTLINE int bw_own_flow_is_unlimited(const struct bw_flow *flow)
{
	const struct bw_filter filter = bw_own_filter(0);

	if (!flow || !bw_has_limits())
		return true;
	return flow->family == BW_IPV4 ? bw_flow_is_unlimited(&filter, flow, BW_IPV4) :
					 bw_flow_is_unlimited(&filter, flow, BW_IPV6);
}

BW_OUTLINE __u32 bw_own_limits(struct bw_frame *frame, const struct bw_flow *flow, __u64 bytes,
			       __u32 zones_off)
{
	struct bw_arrival arrival;

	BW_KEEP(frame);
	BW_KEEP(bytes);
	BW_KEEP(zones_off);
	if (!flow || !bw_has_limits())
		return 0;
	arrival = bw_arrival_of(&bw_constants.rules, flow, flow->family % BW_FAMILIES, zones_off);
	bw_arrival_complete(&arrival, frame, bytes);
	return bw_later_limits(&arrival, bw_own_limit0(&arrival));
}

/* The counter of the limit that takes a packet with this @verdict, or 0. */
BW_INLINE __u32 bw_limit_flow(struct bw_frame *frame, const struct bw_flow *flow, __u64 bytes,
			      struct bw_verdict verdict)
{
	if (!bw_has_limits() || bw_outcome_drops(verdict.outcome) ||
	    !(bw_flow_traffic(flow) & bw_constants.rules.traffic) || bw_own_flow_is_unlimited(flow))
		return 0;
	return bw_own_limits(frame, flow, bytes,
			     bw_frame_zones_off(frame) | bw_frame_zones_charged(frame));
}

/*
 * What the limits need of an ordinary packet, beside its source. Its traffic is 0 unless it is TCP
 * or UDP and has its header whole, and then it takes the parser to tell.
 */
BW_INLINE struct bw_arrival bw_arrival_of_ordinary(const struct bw_frame *frame, const char *ip,
						   enum bw_family family)
{
	const bool ipv4 = family == BW_IPV4;
	const char *payload = ip + (ipv4 ? BW_IPV4_BYTES : BW_IPV6_BYTES);
	const __u32 header = ipv4 ? BW_IPV4_BYTES : 0; /* as far as the length counts it */
	const __u32 length = bw_get16(ip, ipv4 ? 2 : 4), protocol = bw_get8(ip, ipv4 ? 9 : 6);
	struct bw_arrival arrival = { .family = family,
				      .flags = BW_FLOW_PORTS,
				      .ports = bw_get32(payload, 0) };

	if (ipv4 && BW_UNLIKELY(bw_get16(ip, 6) & BW_IPV4_FRAGMENT_OFFSET))
		return arrival;
	if (protocol == BW_UDP && BW_LIKELY(length >= header + BW_PORTS_BYTES))
		arrival.traffic = BW_TRAFFIC_ALL | BW_TRAFFIC_UDP;
	else if (protocol == BW_TCP && BW_LIKELY(length > header + BW_TCP_FLAGS_AT) &&
		 BW_LIKELY(payload + BW_TCP_FLAGS_AT + 1 <= (const char *)(long)frame->data_end))
		arrival.traffic = (bw_get8(payload, BW_TCP_FLAGS_AT) & (BW_TCP_SYN | BW_TCP_ACK)) ==
						  BW_TCP_SYN ?
					  BW_TRAFFIC_ALL | BW_TRAFFIC_SYN :
					  BW_TRAFFIC_ALL;
	return arrival;
}

/*
 * The later limits of a lean shape, whose own frame has no room for a struct bw_arrival. @kind is
 * its traffic and family, a byte each, and its BW_OUTSIDE_PUBLIC_SPACE.
 */
BW_OUTLINE __u32 bw_own_later_limits(struct bw_frame *frame, __u64 source, __u32 ports, __u32 kind,
				     __u32 counter)
{
	struct bw_arrival arrival = { .source = source,
				      .ports = ports,
				      .flags = BW_FLOW_PORTS,
				      .traffic = (__u8)kind,
				      .family = (__u8)(kind >> 8),
				      .outside = kind & BW_OUTSIDE_PUBLIC_SPACE };

	if (!bw_has_limits())
		return counter;
	bw_arrival_complete(&arrival, frame, bw_frame_quick_length(frame));
	return bw_later_limits(&arrival, counter);
}

/* As bw_limit_flow(), in a lean shape. @flow has only its source, which the @evidence is about. */
BW_INLINE __u32 bw_limit_source(struct bw_frame *frame, struct bw_arrival arrival,
				const struct bw_flow *flow, const struct bw_evidence *evidence,
				__u64 bytes, enum bw_family family)
{
	const struct bw_filter filter = bw_own_filter(0);
	__u32 counter;

	if (!(arrival.traffic & bw_constants.rules.traffic) ||
	    BW_UNLIKELY(evidence->found & BW_FOUND_LIVE_ALLOW) ||
	    BW_UNLIKELY(bw_allowance_find(&filter.slot[BW_SLOT_LISTS], flow, family)))
		return 0;
	arrival.source = bw_key_start(&flow->src, family);
	arrival.outside = bw_source_outside(&bw_constants.rules, &flow->src, family);
	bw_arrival_complete(&arrival, frame, bytes);
	/* The first limit is the narrowest, and so drops most of a flood. It costs no call. */
	counter = bw_own_limit(0, &arrival);
	if (bw_constants.rules.count == 1 || bw_limit_drops(counter))
		return counter;
	return bw_own_later_limits(frame, arrival.source, arrival.ports,
				   arrival.traffic | family << 8 | arrival.outside, counter);
}

/* As bw_report(). */
BW_INLINE int bw_report_limited(struct bw_frame *frame, __u32 counter, __u64 bytes)
{
	if (counter % 2) {
		bw_count(frame, counter, bytes, BW_FATE_PASSED | BW_FATE_COUNTED);
		return BW_FRAME_PASS;
	}
	bw_count(frame, counter, bytes, BW_FATE_DROPPED);
	return BW_FRAME_DROP;
}
