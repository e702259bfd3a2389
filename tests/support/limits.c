// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/limits.h"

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
