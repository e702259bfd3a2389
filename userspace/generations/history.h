/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeping the generations on record within their time and their share of the disk. */
#pragma once

#include "generations/generation.h"

/* What the history may take beside the generation in force and the confirmed one. */
uint64_t history_cap(void);

/*
 * Packs old entries, and removes the oldest generations and all that only they name. Unless it is
 * @thorough, it does nothing while the history is within its limits. It needs no instance lock.
 */
void history_tidy(const struct generation *in_force, bool thorough);
