/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shared lookup, run on a whole flow. */
#pragma once

#include "report.h"
#include "slots.h"
#include "socket.h"

/* The lists slot comes last, and the verdict is reached while its image is at hand. */
BW_INLINE __u32 bw_judge_lists(const struct bw_view *view, struct xdp_md *ctx, struct bw_flow *flow,
			       enum bw_family family, struct bw_evidence *evidence)
{
	struct bw_verdict verdict;

	bw_gather_lists(view, flow, family, evidence);
	if (BW_UNLIKELY(bw_hits_get(evidence->hits, BW_MODE_INBOUND) ||
			bw_hits_get(evidence->hits, BW_MODE_INBOUND | BW_MODE_COUNT)))
		bw_mark_udp_reply(ctx, flow);
	verdict = bw_decide(evidence, flow);
	return verdict.list ? bw_list_counter(view, verdict.list) : verdict.outcome;
}

/* Returns the flow's counter. @zero hides constants from the verifier, as bw_view_blur() does. */
BW_INLINE __u32 bw_judge(struct xdp_md *ctx, const struct bw_state *state, struct bw_flow *flow,
			 enum bw_family family)
{
	const __u64 zero = state->zero;
	struct bw_evidence evidence = { zero, zero };

	flow->flags ^= zero;
	flow->src_port ^= zero;
	if (state->tier[BW_SLOT_LIVE]) {
		BW_IN_SLOT(state, BW_SLOT_LIVE, (void)0, bw_gather_live, flow, family, &evidence);
		evidence.found ^= zero;
		BW_IN_SLOT(state, BW_SLOT_LIVE_RANGES, (void)0, bw_gather_live_ranges, flow, family,
			   &evidence);
		evidence.found ^= zero;
	}
	return BW_IN_SLOT(state, BW_SLOT_LISTS, bw_decide(&evidence, flow).outcome, bw_judge_lists,
			  ctx, flow, family, &evidence);
}
