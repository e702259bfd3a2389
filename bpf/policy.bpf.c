// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The program of one policy: parse, decide, count. It is compiled once for each enum bw_shape. */
#include "judge.h"
#include "packet/source.h"
#include "report.h"

BW_INLINE int bw_filter_flow(struct bw_frame *frame)
{
	__u64 bytes = bw_frame_quick_length(frame);
	struct bw_flow flow = { .flags = 0 };

	if (BW_UNLIKELY(!bw_parse_quick(frame, bw_constants.ethernet, &flow))) {
		const enum bw_parse parsed = bw_parse_thorough(frame, bw_constants.ethernet, &flow);

		bytes = bw_frame_length(frame);
		if (parsed != BW_PARSE_IP)
			return bw_report_unjudged(frame, parsed, bytes);
	}
	return bw_report(frame,
			 bw_is_egress() ? bw_judge_leaving(frame, &flow) :
					  bw_judge_arriving(frame, &flow),
			 bytes);
}

/* A lean shape needs no more of a flow than this, which stays in registers. */
BW_INLINE struct bw_verdict bw_judge_address(struct bw_addr source, enum bw_family family,
					     bool essential)
{
	struct bw_flow flow = { .src = source,
				.family = family,
				.flags = essential ? BW_FLOW_NEIGHBOUR : 0 };

	return bw_judge_source(&flow, family, 0);
}

/* Returns a packed verdict, or minus an enum bw_parse. */
BW_OUTLINE int bw_judge_unusual(struct bw_frame *frame)
{
	struct bw_flow flow = { .flags = 0 };
	const enum bw_parse parsed = bw_parse_quick(frame, true, &flow) ?
					     BW_PARSE_IP :
					     bw_parse_thorough(frame, true, &flow);
	const bool essential = bw_flow_is_essential(&flow);

	if (BW_HAS(FLOWS) || parsed != BW_PARSE_IP)
		return -(int)parsed;
	return bw_verdict_pack(flow.family == BW_IPV4 ?
				       bw_judge_address(flow.src, BW_IPV4, essential) :
				       bw_judge_address(flow.src, BW_IPV6, essential));
}

BW_INLINE int bw_filter_source(struct bw_frame *frame)
{
	const struct bw_ordinary packet = bw_parse_ordinary(frame);
	const __u64 bytes = bw_frame_quick_length(frame);
	int judged;

	if (bw_is_plain_ipv4(frame, packet))
		return bw_report(
			frame, bw_judge_address(bw_get_ipv4(packet.ip, 12), BW_IPV4, false), bytes);
	if (bw_is_plain_ipv6(frame, packet))
		return bw_report(frame, bw_judge_address(bw_get_ipv6(packet.ip, 8), BW_IPV6, false),
				 bytes);
	judged = bw_judge_unusual(frame);
	return judged < 0 ? bw_report_unjudged(frame, -judged, bw_frame_length(frame)) :
			    bw_report(frame, bw_verdict_unpack(judged), bw_frame_length(frame));
}

SEC(BW_FRAME_SECTION)
int bloomwall_run(struct bw_frame *frame)
{
	return BW_HAS(FLOWS) ? bw_filter_flow(frame) : bw_filter_source(frame);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
