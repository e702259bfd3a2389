/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The allowlist and the spared hosts: reading them, and comparing them with those in force. */
#pragma once

#include "config/config.h"
#include "image/allow.h"
#include "policy/manifest.h"

/* Adds the entries of an allow file, or of a directory of them, to @set. */
int allowlist_read(struct allowances *set, const char *argument);

/* All of the `allow` keys. On failure, @set is empty. */
int allowlist_read_configured(struct allowances *set, const struct config *config);

/* Adds the entries of each of @lists that has `allowlist = yes`. */
void allowlist_join_lists(struct allowances *set, const struct vec *lists);

/* Whether an image can take @set. */
int allowlist_check(const struct allowances *set);

/* Adds the allowlist of @image to two sets: what allow files gave to @own, the rest to @joined. */
void allowlist_of_image(const struct bw_view *image, const struct manifest *manifest,
			struct allowances *own, struct allowances *joined);

void allowances_add_all(struct allowances *set, const struct allowances *more);

/* Whether they have the same entries in the same order, from whatever files and lines. */
bool allowances_equal(const struct allowances *a, const struct allowances *b);

/* Whether a list of @image holds some of the packets from or to the host @entry. */
bool image_holds_host(const struct bw_view *image, const struct entry *entry);

/* Adds to @missing each host of @wanted that is not in @spared, and that @image would drop. */
void spared_missing(const struct bw_view *image, const struct allowances *wanted,
		    const struct allowances *spared, struct allowances *missing);
