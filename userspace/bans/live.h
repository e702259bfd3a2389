/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Changing the live bans and allowances of an instance whose lock is held for writing. */
#pragma once

#include "bans/journal_write.h"
#include "bans/live_search.h"
#include "bans/live_table.h"
#include "base/error.h"
#include "kernel/slot.h"

/*
 * slot_publish() for the lists, with an empty table if there is none. A reader that gives up root
 * can open no new map, so the table must be there before the first ban.
 */
int live_publish_with_lists(const struct instance *instance, const struct mapped *lists,
			    struct error *error);

/* How many bans met each enum live_outcome. */
struct live_tally {
	size_t of[LIVE_OUTCOMES];
};

/*
 * @bans is an array of struct ban. Applies each that it can, and adds to @tally. Each ban that it
 * changes also goes to @draft, unless that is NULL.
 */
int live_add(const struct instance *instance, const struct vec *bans, struct live_tally *tally,
	     struct journal_draft *draft, struct error *error);

struct live_ended {
	uint32_t bans;
	uint32_t allowances;
};

/*
 * Ends what each of @bans names, as live_table_del() does, and sets each of @ended. No ban outlasts
 * an allowance that ends with it. @draft is as for live_add().
 */
int live_del(const struct instance *instance, const struct vec *bans, struct live_ended *ended,
	     struct journal_draft *draft, struct error *error);

/* Makes room at once for @count more bans like those of @sample, which is not empty. */
int live_reserve(const struct instance *instance, const struct vec *sample, size_t count,
		 struct error *error);

/*
 * Finishes what a killed writer began, frees what has expired, spares packets the lookups that
 * nothing needs any more, and makes room so that later changes need not. Adds the allowances that
 * it freed to @allowances_freed.
 */
int live_tidy(const struct instance *instance, size_t *allowances_freed, struct error *error);

/* As slots_open_loaded(), but it first finishes the work of a writer that was killed. */
int live_open(struct slots *slots, struct error *error);
