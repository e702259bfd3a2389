/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How two generations differ. It compares digests, and reads no entries. */
#pragma once

#include "generations/generation.h"

/* A list whose entries differ. The side on which it is not in force is NULL. */
struct list_change {
	const char *name;
	const struct held_list *before;
	const struct held_list *after;
};

/* A line of the configuration, or an option of a list that was given by hand. */
struct setting_change {
	char *text; /* "[list a] ports=tcp/22"; a URL may hold a secret, so its value is left out */
	bool is_added;
};

/* It points into both generations. */
struct comparison {
	struct vec lists;    /* struct list_change */
	struct vec settings; /* struct setting_change: the removed ones first */
};

struct comparison generations_compare(const struct generation *before,
				      const struct generation *after);

void comparison_free(struct comparison *comparison);
#define AUTO_COMPARISON __attribute__((cleanup(comparison_free)))
