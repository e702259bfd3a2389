/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reading the bans and allowances that are in force. Their strings lie in the table. An empty
 * slot's NULL is an empty table.
 */
#pragma once

#include "bans/ban.h"
#include "base/memory.h"

/* Sets @ban to the next, in the order of adding. Start @cursor at 0. It needs no lock. */
bool live_table_next(const union bw_line *table, uint32_t *cursor, struct ban *ban);

/* These two need the instance's lock. */
uint32_t live_table_count(const union bw_line *table, enum bw_live_list list);

/*
 * Appends to @bans each whose source overlaps @span, in the order of adding. For one address, it
 * reads no others.
 */
void live_table_search(const union bw_line *table, const struct bw_span *span,
		       enum bw_family family, struct vec *bans);
