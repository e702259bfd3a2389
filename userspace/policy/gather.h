/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading the configured lists from their files and from the feeds' last good copies. */
#pragma once

#include "config/config.h"

struct gathering {
	const struct bw_view *in_force; /* an empty view if nothing is loaded */
	bool force;			/* take lists that look damaged */
	bool dry_run;			/* leave no trace of a failure on disk */
	bool lenient;			/* say what becomes of a list that fails */
};

/*
 * Appends a struct list for each enabled list. One that cannot be read or fails the guard is taken
 * as it is in force, or else left out, and makes this return -1. A feed that was never fetched is
 * only reported.
 */
int lists_gather(struct vec *lists, const struct config *config, const struct gathering *how);
