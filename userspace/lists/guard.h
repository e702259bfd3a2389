/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The reload guard: a bad download never replaces a good list. */
#pragma once

#include "lists/list.h"

/*
 * Judges @fresh as the successor of a list that had @old_entries. Without @old, only the numbers
 * of entries are compared. Returns 0, or -1 after saying why it looks damaged.
 */
int guard_check(const struct list *fresh, uint64_t old_entries, const struct list *old);
