/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a change tells its user. */
#pragma once

#include "policy/configured.h"

/* @change has run, and worked. */
void summary_of_change(struct change *change);
void summary_of_limit(const struct change *change);

/*
 * Takes the @result of configured_change(). Returns -1 if any part failed, with that part's cause
 * in terminal.cause.
 */
int summary_of_refresh(const struct refresh *refresh, struct change *change, int result);

/* @old is an empty view if nothing was loaded before. */
void summary_loaded(const struct bw_view *old, const struct bw_view *fresh, size_t bytes);

/*
 * What was spared, and what may be dropped that the user does not expect. The spared hosts, @set,
 * may be NULL. With @is_configured, the advice names keys and not options.
 */
void summary_cautions(const struct bw_view *image, const struct build_notes *notes,
		      const struct allowances *set, bool is_configured);
