// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP program: parse, decide, count. */
#include <xdp/xdp_helpers.h>

#include "judge.h"
#include "shortcut.h"

/* Counts any frame, and returns its counter. */
BW_INLINE __u32 bw_filter_fully(struct xdp_md *ctx, bool ethernet)
{
	const struct bw_state *state = bw_state();
	__u64 bytes = bw_frame_linear(ctx);
	struct bw_flow flow = { .flags = 0 };
	enum bw_parse parsed = BW_PARSE_IP;
	__u32 counter;

	if (BW_UNLIKELY(!bw_parse_quick(ctx, ethernet, &flow))) {
		parsed = bw_parse_thorough(ctx, ethernet, &flow);
		bytes = bpf_xdp_get_buff_len(ctx);
	}
	if (parsed != BW_PARSE_IP || !state)
		counter = parsed == BW_PARSE_NOT_IP ? BW_COUNTER_NOT_IP : BW_COUNTER_CUT_OFF;
	else if (flow.family == BW_IPV4)
		counter = bw_judge(ctx, state, &flow, BW_IPV4);
	else
		counter = bw_judge(ctx, state, &flow, BW_IPV6);
	bw_count(counter, bytes);
	return counter;
}

BW_INLINE int bw_filter(struct xdp_md *ctx, bool ethernet)
{
	struct bw_state *state = bw_state();
	__u32 counter;

	if (!state)
		return XDP_PASS;
	counter = bw_shortcut(ctx, state, ethernet);
	if (BW_LIKELY(counter != BW_UNSETTLED)) {
		const __u64 packets = bw_count(counter, bw_frame_linear(ctx));

		if (!bw_counter_drops(counter))
			return XDP_PASS;
		bw_shortcut_dropped(state, packets);
	} else {
		counter = bw_filter_fully(ctx, ethernet);
		if (!bw_counter_drops(counter))
			return XDP_PASS;
	}
	if (BW_UNLIKELY(state->sample_until))
		bw_sample(ctx, ethernet, counter);
	return XDP_DROP;
}

/* `ip link ... sec NAME` takes the first program of a section. */
SEC("xdp")
int bloomwall(struct xdp_md *ctx)
{
	return bw_filter(ctx, true);
}

SEC("xdp.frags")
int bloomwall_frags(struct xdp_md *ctx)
{
	return bw_filter(ctx, true);
}

SEC("xdp.frags")
int bloomwall_bare(struct xdp_md *ctx)
{
	return bw_filter(ctx, false);
}

/* In libxdp's dispatcher, run before the filters (10) and hand on whatever passes. */
struct {
	__uint(priority, 5);
	__uint(XDP_PASS, 1);
} XDP_RUN_CONFIG(bloomwall), XDP_RUN_CONFIG(bloomwall_frags), XDP_RUN_CONFIG(bloomwall_bare);

char LICENSE[] SEC("license") = "Dual BSD/GPL";
