/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Changing the live bans and allowances of an instance whose lock is held for writing. */
#pragma once

#include "base/memory.h"
#include "kernel/slot.h"
#include "bans/ban.h"

/* @bans is an array of struct ban. Applies those that it can. Sets @added to how many were new. */
int live_add(const struct instance *instance, const struct vec *bans, size_t *added);

/* As live_table_del(). */
int live_del(const struct instance *instance, const struct vec *bans, uint32_t *ended);

/* Finishes what a killed writer began, and frees what has expired. */
int live_tidy(const struct instance *instance);

/* Opens the table for listing, with no lock held before or after. It shows what is in force. */
int live_open(struct mapped *table);

/* Writes all that are in force as ban_print() does. It needs no lock. */
void live_print(FILE *out, const struct mapped *table, bool dated);
