/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What last worked, on disk, for a boot at which the originals do not. */
#pragma once

#include "config/config.h"
#include "image/allow.h"
#include "policy/manifest.h"

/* Each writes only what differs. A failure is said, and fails `status --check` until it works. */
void last_good_save_config(const struct config *config);
void last_good_save_allowlist(const struct allowances *set);
void last_good_save_manifest(const struct manifest *manifest);

/* These return 0, or -1 in silence. */
int last_good_config(struct config *config);
int last_good_allowlist(struct allowances *set);

/* Empty if there is none. */
void last_good_manifest(struct manifest *manifest);

/*
 * The configuration and the local files of a trial, from its start until it is confirmed. Without
 * this, the timer or a boot would put back for good what has locked the operator out.
 */
void tried_save(const struct config *config);
void tried_forget(void);
bool tried_matches(const struct config *config);
