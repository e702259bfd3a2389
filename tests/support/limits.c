// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"
#include "support/limits.h"

#include "policy/change.h"
#include "support/harness.h"

struct limit limit_of(const char *text)
{
	struct limit limit;
	const char *problem = limit_parse(text, &limit);

	if (problem)
		fail_msg("%s: %s", text, problem);
	return limit;
}

struct vec limits_of(const char *const *texts)
{
	struct vec limits = { 0 };

	for (; *texts; texts++)
		*vec_push(&limits, struct limit) = limit_of(*texts);
	return limits;
}

static int plan_limits(struct change *change, void *context, struct error *error)
{
	const struct vec *limits = context;
	const struct limit *limit;

	vec_free(&change->next.limits_by_hand);
	vec_for_each(limit, limits)
		limits_put(&change->next.limits_by_hand, limit);
	return change_build(change, error);
}

void testbed_set_limits(const struct vec *limits)
{
	AUTO_CHANGE struct change change = { 0 };

	assert_int_equal(change_run(&change, plan_limits, (void *)limits, &terminal), 0);
}
