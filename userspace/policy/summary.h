/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a load tells its user. @old is an empty view if nothing was loaded before. */
#pragma once

#include "image/allow.h"
#include "image/build.h"

void summary_loaded(const struct bw_view *old, const struct bw_view *fresh, size_t bytes);

/* For --dry-run. @lists is what @fresh was built from, or NULL. */
void summary_changes(const struct bw_view *old, const struct bw_view *fresh,
		     const struct vec *lists);

void summary_allowlist(const struct allowances *set, bool kept);

/* What was spared, and what may be dropped that the user does not expect. @set may be NULL. */
void summary_cautions(const struct bw_view *image, const struct build_notes *notes,
		      const struct allowances *set);
