// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/limits.h"

static int plan_limit(struct change *change, void *context, struct error *error)
{
	const struct limit *limit = context;
	struct generation *next = &change->next;
	AUTO_VEC struct vec in_force = generation_limits(next);
	const struct limit *configured = limits_find(&next->config.limits, limit->name);

	if (limit_is_removal(limit) && !limits_find(&in_force, limit->name))
		return error_fail(error,
				  "there is no limit %s; `bloomwall status` shows the limits",
				  limit->name);
	limits_remove(&next->limits_by_hand, limit->name);
	if (configured ? !limit_equal(configured, limit) : !limit_is_removal(limit))
		limits_put(&next->limits_by_hand, limit);
	return change_build(change, error);
}

int limit_change(struct change *change, const struct limit *limit, struct error *error)
{
	return change_run(change, plan_limit, (void *)limit, error);
}
