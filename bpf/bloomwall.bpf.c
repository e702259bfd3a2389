// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP program: parse, decide, count. */
#include <xdp/xdp_helpers.h>

#include "judge.h"
#include "packet/parse.h"
#include "report.h"

BW_INLINE int bw_filter(struct xdp_md *ctx, bool ethernet)
{
	const struct bw_state *state = bw_state();
	__u64 bytes = bw_frame_linear(ctx);
	struct bw_flow flow = { .flags = 0 };
	struct bw_case c = { .ctx = ctx, .flow = &flow };
	__u32 counter;

	if (!state)
		return XDP_PASS;
	if (BW_UNLIKELY(!bw_parse_quick(ctx, ethernet, &flow))) {
		const enum bw_parse parsed = bw_parse_thorough(ctx, ethernet, &flow);

		bytes = bpf_xdp_get_buff_len(ctx);
		if (parsed != BW_PARSE_IP) {
			bw_count(parsed == BW_PARSE_NOT_IP ? BW_COUNTER_NOT_IP : BW_COUNTER_CUT_OFF,
				 bytes);
			return XDP_PASS;
		}
	}

	if (flow.family == BW_IPV4)
		bw_judge(&c, state, BW_IPV4);
	else
		bw_judge(&c, state, BW_IPV6);

	counter = c.verdict.list ? c.list_counter : c.verdict.outcome;
	bw_count(counter, bytes);
	if (!bw_outcome_drops(c.verdict.outcome))
		return XDP_PASS;
	if (BW_UNLIKELY(state->sample_until))
		bw_sample(ctx, &flow, counter);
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
