// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/limiter.h"

#include "support/limits.h"

struct limiter *limiter_of(const char *text, struct limiter *old)
{
	AUTO_VEC struct vec limits = LIMITS_OF(text);
	struct limiter *limiter = limiter_in_memory(&limits, old);

	if (!old)
		limiter->clock.start = (int64_t)random_below(1ULL << 58) * 2;
	free(old);
	return limiter;
}

struct bw_flow numbered_source(uint32_t number)
{
	struct bw_flow flow = { .protocol = BW_UDP, .flags = BW_FLOW_PORTS, .family = number % 2 };

	if (flow.family == BW_IPV4)
		flow.src.word[0] = 0x20000000 + number / 2;
	else
		flow.src = (struct bw_addr){ { 0x20010db8, number / 2, 0, 1 } };
	return flow;
}

bool limiter_passes(struct limiter *limiter, uint32_t source)
{
	static const struct bw_filter no_lists;
	const struct bw_flow flow = numbered_source(source);

	return !limiter_apply(limiter, &no_lists, &flow, 100);
}

uint32_t limiter_passes_of(struct limiter *limiter, uint32_t source, uint32_t count)
{
	uint32_t passed = 0;

	while (count--)
		passed += limiter_passes(limiter, source);
	return passed;
}

uint32_t forged_source(void)
{
	static uint32_t last = 1U << 20;

	return ++last;
}
