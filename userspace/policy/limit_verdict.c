// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/limit_verdict.h"

#include "kernel/limiter.h"
#include "limits/bans.h"

struct bw_verdict verdict_after_limits(const struct slots *slots, const struct bw_flow *flow,
				       struct bw_verdict verdict)
{
	struct vec bans = { 0 };

	if (!slots_limiter(slots) || bw_outcome_drops(verdict.outcome))
		return verdict;
	limit_bans_of(slots_limiter(slots), &slots->filter, flow, &bans);
	if (bans.count)
		verdict = (struct bw_verdict){ BW_BANNED, 0 };
	vec_free(&bans);
	return verdict;
}
