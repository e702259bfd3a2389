/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The allowlist and the spared hosts: reading them, and comparing them with those in force. */
#pragma once

#include "base/error.h"
#include "generations/generation.h"
#include "image/allow.h"

/* Adds the entries of an allow file, or of a directory of them, to @set. */
int allowlist_read(struct allowances *set, const char *argument, struct error *error);

/* Adds the entries of a list that has `allowlist = yes`. */
void allowlist_add_list(struct allowances *set, const struct list *list);

/* Appends an empty list named ALLOW_FILES, and a list for each file that @set has entries of. */
void allowlist_to_lists(const struct allowances *set, struct vec *lists);
#define ALLOW_FILES_SETTINGS "allowlist=yes\n"

/* The same for the files at @paths, which are const char *. */
int allowlist_read_files(struct vec *lists, const struct vec *paths, struct error *error);

/* Whether an image can take @set. */
int allowlist_check(const struct allowances *set, struct error *error);

void allowances_add_all(struct allowances *set, const struct allowances *more);

/* Whether a list of @image holds some of the packets from or to the host @entry. */
bool image_holds_host(const struct bw_view *image, const struct entry *entry);

/* Adds to @missing each host of @wanted that is not in @spared, and that @image could drop. */
void spared_missing(const struct bw_view *image, const struct allowances *wanted,
		    const struct allowances *spared, struct allowances *missing);
