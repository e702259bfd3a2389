/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The guard: a damaged or poisoned list never replaces a good one. See docs/reloads.md. */
#pragma once

#include "base/error.h"
#include "generations/generation.h"

struct guard_terms {
	struct guard_limits limits;
	const char *section; /* for the advice; NULL on the command line */
	bool force;
	bool is_unattended; /* a timer or a boot is making the change */
};

/* All of a struct held_list but its settings and its accepted coverage. */
struct held_list guard_describe(const struct list *list);

/*
 * Judges @list as the successor of @before, which may be NULL, and describes it in @held. Returns
 * 0, or -1 after saying why it is refused.
 */
int guard_judge(const struct list *list, const struct held_list *before,
		const struct guard_terms *terms, struct held_list *held, struct error *error);

/* The part of that which needs only the number of entries. */
int guard_judge_count(const struct held_list *now, const struct held_list *before,
		      const struct guard_terms *terms, struct error *error);
