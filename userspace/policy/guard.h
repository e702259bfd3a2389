/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The guard: a damaged or poisoned list never replaces a good one. docs/reloads.md has the
 * rules. */
#pragma once

#include "config/config.h"
#include "policy/manifest.h"

struct guard_terms {
	struct guard_limits limits;
	const char *section; /* for the advice; NULL on the command line */
	bool force;
};

/*
 * Judges @list as the successor of @before, which may be NULL, and describes it in @facts. Returns
 * 0, or -1 after saying why it is refused.
 */
int guard_judge(const struct list *list, const struct list_facts *before,
		const struct guard_terms *terms, struct list_facts *facts);
