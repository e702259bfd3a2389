// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/limits.h"

#include "config/limit_settings.h"
#include "support/harness.h"

const char *limit_try(const char *text, struct limit *limit)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *rest = copy;
	const char *problem;

	*limit = (struct limit){ 0 };
	problem = limit_set_name(limit, strsep(&rest, " "));
	while (rest && !problem) {
		const struct setting *setting =
			must((void *)limit_setting_find(strsep(&rest, "=")));

		problem = limit_setting_apply(setting, limit, strsep(&rest, " "));
	}
	return problem ?: limit_conflict(limit);
}

struct limit limit_of(const char *text)
{
	struct limit limit;
	const char *problem = limit_try(text, &limit);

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
