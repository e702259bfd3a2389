/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How `diff`, `log` and --dry-run print what differs between two generations. */
#pragma once

#include "generations/comparison.h"
#include "generations/shelf.h"

/* "list a", or "allow file /etc/allow.txt". Free it. */
char *list_title(const char *name);

/* Prints under @heading the entries that were added and removed, at most @most of each. */
void lists_difference_text(const char *heading, const struct list *before, const struct list *after,
			   uint64_t most);

/* The same, but without the entries on @shelf it gives only their numbers. */
void list_change_text(const char *heading, const struct list_change *change, struct shelf *shelf,
		      uint64_t most);

/* The array "lists". With a @shelf, it has their added and removed entries too. */
void list_changes_json(const struct comparison *comparison, struct shelf *shelf);

void setting_changes_text(const struct comparison *comparison);

/* The arrays "settings_added" and "settings_removed". */
void setting_changes_json(const struct comparison *comparison);
