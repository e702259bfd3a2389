/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Path MTU errors. They come from routers, and TCP to any peer behind a listed router would hang
 * without them. Anyone can forge one, so those from listed sources draw on a budget.
 */
#pragma once

#include "hook.h"
#include "packet/parse.h"

/* For each budget, in a second and at once. */
#define BW_MTU_ERRORS 100

/* Replaces an error's @flow by the one that it quotes. False unless its destination sent that. */
BW_OUTLINE int bw_mtu_error_unwrap(struct bw_frame *frame, struct bw_flow *flow)
{
	struct bw_payload payload = { 0 };
	struct bw_flow error = { .flags = 0 };

	BW_KEEP(frame);
	if (!flow)
		return false;
	bw_parse_from(frame, bw_is_ethernet(), bw_parse_start(frame, bw_is_ethernet()), &error,
		      &payload);
	if (bw_parse_from(frame, false, payload.offset + BW_ICMP_BYTES, flow, NULL) != BW_PARSE_IP)
		return false;
	return flow->family == error.family && bw_addr_equal(&flow->src, &error.dst) &&
	       !bw_addr_is_mapped(&flow->dst);
}

/*
 * A budget is the time at which it is whole again. Routers are spread over several, so that one
 * cannot use up what all others need.
 */
BW_OUTLINE int bw_mtu_budget_draw(__u32 router)
{
	const __u64 now = bw_own_time();
	__u64 index = router * BW_GOLDEN32 >> 28, whole, *budget;

	BW_OPAQUE(index);
	budget = &bw_own_mtu_budgets()[index % BW_MTU_BUDGETS];
	whole = (*budget > now ? *budget : now) + BW_SECOND / BW_MTU_ERRORS;
	if (whole > now + BW_SECOND)
		return false;
	*budget = whole;
	return true;
}
