// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The program of one policy: parse, decide, count. It is compiled once for each enum bw_shape. */
#include "packet/source.h"
#include "report.h"
#include "socket.h"

/* Returns the flow's counter. @family repeats the flow's as a constant. */
BW_INLINE __u32 bw_judge(struct bw_frame *frame, struct bw_flow *flow, enum bw_family family)
{
	const struct bw_filter filter = bw_own_filter();
	struct bw_evidence evidence = { 0, 0 };

	bw_gather_family(&filter, flow, family, &evidence);
	if (BW_HAS(FLOWS) &&
	    BW_UNLIKELY(bw_hits_get(evidence.hits, BW_MODE_INBOUND) ||
			bw_hits_get(evidence.hits, BW_MODE_INBOUND | BW_MODE_COUNT)))
		bw_mark_udp_reply(frame, flow);
	return bw_verdict_counter(bw_decide(&evidence, flow));
}

BW_INLINE int bw_filter_flow(struct bw_frame *frame)
{
	__u64 bytes = bw_frame_quick_length(frame);
	struct bw_flow flow = { .flags = 0 };
	enum bw_parse parsed = BW_PARSE_IP;
	__u32 counter;

	if (BW_UNLIKELY(!bw_parse_quick(frame, bw_constants.ethernet, &flow))) {
		parsed = bw_parse_thorough(frame, bw_constants.ethernet, &flow);
		bytes = bw_frame_length(frame);
	}
	if (BW_UNLIKELY(parsed != BW_PARSE_IP))
		counter = parsed == BW_PARSE_NOT_IP ? BW_COUNTER_NOT_IP : BW_COUNTER_CUT_OFF;
	else if (flow.family == BW_IPV4)
		counter = bw_judge(frame, &flow, BW_IPV4);
	else
		counter = bw_judge(frame, &flow, BW_IPV6);
	return bw_report(frame, counter, bytes);
}

BW_OUTLINE int bw_filter_unusual(struct bw_frame *frame)
{
	return bw_filter_flow(frame);
}

BW_INLINE int bw_filter_source(struct bw_frame *frame, struct bw_addr source, enum bw_family family)
{
	struct bw_flow flow = { .src = source, .family = family };

	return bw_report(frame, bw_judge(frame, &flow, family), bw_frame_quick_length(frame));
}

SEC(BW_FRAME_SECTION)
int bloomwall_run(struct bw_frame *frame)
{
	struct bw_addr source;

	if (BW_HAS(FLOWS))
		return bw_filter_flow(frame);
	if (BW_LIKELY(bw_parse_source(frame, bw_constants.ethernet, BW_IPV4, &source)))
		return bw_filter_source(frame, source, BW_IPV4);
	if (BW_LIKELY(bw_parse_source(frame, bw_constants.ethernet, BW_IPV6, &source)))
		return bw_filter_source(frame, source, BW_IPV6);
	return bw_filter_unusual(frame);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
