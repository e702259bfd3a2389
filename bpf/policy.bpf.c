// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The program of one policy: parse, decide, count. It is compiled once for each enum bw_shape. */
#include "judge.h"
#include "limiting.h"
#include "packet/source.h"
#include "report.h"
#include "successor.h"

BW_INLINE int bw_filter_flow(struct bw_frame *frame, struct bw_flow *flow)
{
	__u64 bytes = bw_frame_quick_length(frame);
	struct bw_verdict verdict;
	__u32 limit;

	*flow = (struct bw_flow){ .flags = 0 };
	/* A lean shape comes here only with the frames that are not ordinary. */
	if (!BW_HAS(FLOWS) || BW_UNLIKELY(!bw_parse_quick(frame, bw_is_ethernet(), flow))) {
		enum bw_parse parsed = BW_PARSE_IP;

		bytes = bw_frame_length(frame);
		/* The leanest shapes have tried a copy already. A second only slows their load. */
		if (!BW_HAS(MODES) || !bw_is_ethernet() || !bw_parse_head_apart(frame, bytes, flow))
			parsed = bw_parse_thorough(frame, bw_is_ethernet(), flow);
		if (parsed != BW_PARSE_IP)
			return bw_report_unjudged(frame, parsed, bytes);
	}
	verdict = bw_judge(frame, flow);
	limit = bw_limit_flow(frame, flow, bytes, verdict);
	if (bw_limit_prevails(limit, verdict))
		return bw_report_limited(frame, limit, bytes);
	return bw_report(frame, verdict, bytes);
}

/* No hook's action: the source alone does not decide. */
#define BW_FRAME_UNDECIDED (-2)

/* A lean shape reads more than the @source of an ordinary packet only if an inbound list holds it.
 */
BW_INLINE int bw_filter_address(struct bw_frame *frame, struct bw_flow *whole, const char *ip,
				struct bw_addr source, __u64 bytes, enum bw_family family)
{
	const struct bw_filter filter = bw_own_filter(0);
	struct bw_flow flow = { .src = source, .family = family };
	const struct bw_evidence evidence = bw_gather_family(&filter, &flow, family);
	struct bw_verdict verdict;

	if (bw_reply_matters(&evidence)) {
		if (BW_UNLIKELY(!bw_parse_ordinary_flow(frame, family, whole)))
			return BW_FRAME_UNDECIDED;
		if (bw_is_reply(frame, whole, family, &evidence))
			flow.flags = BW_FLOW_REPLY;
	}
	verdict = bw_decide(&evidence, &flow);
	if (BW_HAS(LIMITS) && !bw_outcome_drops(verdict.outcome)) {
		const struct bw_arrival arrival = bw_arrival_of_ordinary(frame, ip, family);
		__u32 limit;

		if (BW_UNLIKELY(!arrival.traffic))
			return BW_FRAME_UNDECIDED;
		limit = bw_limit_source(frame, arrival, &flow, &evidence, bytes, family);
		if (bw_limit_prevails(limit, verdict))
			return bw_report_limited(frame, limit, bytes);
	}
	return bw_report(frame, verdict, bytes);
}

BW_INLINE int bw_filter_source(struct bw_frame *frame, struct bw_flow *whole)
{
	const struct bw_ordinary packet = bw_parse_ordinary(frame, BW_IPV4_BYTES + BW_PORTS_BYTES);
	__u64 bytes = bw_frame_quick_length(frame);
	bool ipv4 = bw_is_ordinary_ipv4(frame, packet);
	struct bw_addr source;

	if (BW_LIKELY(ipv4)) {
		source = bw_get_ipv4(packet.ip, 12);
	} else if (bw_is_ordinary_ipv6(frame, packet)) {
		source = bw_get_ipv6(packet.ip, 8);
	} else {
		struct bw_flow copied;

		/* Limits read the headers in place. */
		if (BW_HAS(LIMITS))
			return BW_FRAME_UNDECIDED;
		bytes = bw_frame_length(frame);
		if (!bw_parse_head(frame, bytes, &copied) || !bw_flow_is_ordinary(&copied))
			return BW_FRAME_UNDECIDED;
		source = copied.src;
		ipv4 = copied.family == BW_IPV4;
	}
	if (BW_UNLIKELY(!ipv4))
		return bw_filter_address(frame, whole, packet.ip, source, bytes, BW_IPV6);
	return bw_filter_address(frame, whole, packet.ip, (struct bw_addr){ { source.word[0] } },
				 bytes, BW_IPV4);
}

SEC(BW_FRAME_SECTION)
int bloomwall_run(struct bw_frame *frame)
{
	struct bw_flow flow; /* the stack has room for only one */
	int action;

	if (!bw_yield_to_successor(frame))
		return BW_FRAME_PASS;
	action = BW_HAS(FLOWS) ? BW_FRAME_UNDECIDED : bw_filter_source(frame, &flow);
	return BW_LIKELY(action != BW_FRAME_UNDECIDED) ? action : bw_filter_flow(frame, &flow);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
