// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The program of one policy: parse, decide, count. It is compiled once for each enum bw_shape. */
#include "judge.h"
#include "packet/source.h"
#include "report.h"
#include "successor.h"

BW_INLINE int bw_filter_flow(struct bw_frame *frame)
{
	struct bw_verdict verdict, of_mixed = { BW_CLEAR, 0 };
	__u64 bytes = bw_frame_quick_length(frame);
	struct bw_flow flow = { .flags = 0 };
	__u32 exempt = 0;

	if (BW_UNLIKELY(!bw_parse_quick(frame, bw_constants.ethernet, &flow))) {
		enum bw_parse parsed = BW_PARSE_IP;

		bytes = bw_frame_length(frame);
		if (!bw_constants.ethernet || !bw_parse_head_apart(frame, bytes, &flow))
			parsed = bw_parse_thorough(frame, bw_constants.ethernet, &flow);
		if (parsed != BW_PARSE_IP)
			return bw_report_unjudged(frame, parsed, bytes);
		if (BW_HAS(ROUTING) && bw_flow_is_mixed(&flow)) {
			exempt = bw_flow_zones_off(&flow);
			of_mixed = bw_judge_destination(&flow, bw_frame_zones_off(frame) | exempt);
		}
		bw_flow_unmap_source(&flow);
	}
	exempt |= bw_flow_zones_off(&flow);
	verdict = bw_is_egress() ? bw_judge_leaving(frame, &flow, exempt) :
				   bw_judge_arriving(frame, &flow, exempt);
	if (!bw_outcome_drops(verdict.outcome))
		verdict = bw_verdict_worse(verdict, of_mixed);
	return bw_report(frame, verdict, bytes);
}

/* All that a lean shape needs of a packet, which stays in registers. */
struct bw_source {
	struct bw_addr addr;
	__u64 bytes;
	__u8 flags; /* BW_FLOW_NEIGHBOUR, if it is essential for any reason */
};

BW_INLINE int bw_filter_address(struct bw_frame *frame, struct bw_source source,
				enum bw_family family)
{
	struct bw_flow flow = { .src = source.addr, .family = family, .flags = source.flags };

	return bw_report(frame, bw_judge_source(frame, &flow, family, 0), source.bytes);
}

BW_INLINE void bw_take_source(struct bw_source *source, const struct bw_flow *flow)
{
	source->addr = flow->src;
	source->flags = bw_flow_is_essential(flow) ? BW_FLOW_NEIGHBOUR : 0;
}

BW_INLINE int bw_filter_source(struct bw_frame *frame)
{
	const struct bw_ordinary packet = bw_parse_ordinary(frame, BW_IPV4_BYTES + BW_PORTS_BYTES);
	struct bw_source source = { .bytes = bw_frame_quick_length(frame) };
	bool ipv4 = bw_is_ordinary_ipv4(frame, packet);
	struct bw_flow copied;

	if (BW_LIKELY(ipv4)) {
		source.addr = bw_get_ipv4(packet.ip, 12);
	} else if (bw_is_ordinary_ipv6(frame, packet)) {
		source.addr = bw_get_ipv6(packet.ip, 8);
	} else if (source.bytes = bw_frame_length(frame),
		   bw_parse_head(frame, source.bytes, &copied)) {
		bw_take_source(&source, &copied);
		ipv4 = copied.family == BW_IPV4;
	} else {
		struct bw_flow flow = { .flags = 0 };
		const enum bw_parse parsed = bw_parse_thorough(frame, true, &flow);

		if (parsed != BW_PARSE_IP)
			return bw_report_unjudged(frame, parsed, source.bytes);
		bw_flow_unmap_source(&flow);
		bw_take_source(&source, &flow);
		ipv4 = flow.family == BW_IPV4;
	}
	if (BW_UNLIKELY(!ipv4))
		return bw_filter_address(frame, source, BW_IPV6);
	source.addr = (struct bw_addr){ { source.addr.word[0] } };
	return bw_filter_address(frame, source, BW_IPV4);
}

SEC(BW_FRAME_SECTION)
int bloomwall_run(struct bw_frame *frame)
{
	if (!bw_yield_to_successor(frame))
		return BW_FRAME_PASS;
	return BW_HAS(FLOWS) ? bw_filter_flow(frame) : bw_filter_source(frame);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
