/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the operator has decided: the generation that is confirmed, and what was declined by a trial
 * that nobody confirmed or by a rollback. A boot must not put that back, though the files hold it.
 */
#pragma once

#include "base/error.h"
#include "generations/generation.h"

/* Its number, or 0. */
uint64_t confirmed_number(void);

/* Whether a confirmed generation should exist: the pointer names one, or is damaged. */
bool confirmed_is_expected(void);

/* Set by a boot that could not read that generation, until the operator loads lists. */
#define MARK_LOST "lost_generation"

/* Whether this host has ever had a generation, or been told to have none by `unload`. */
bool confirmed_is_decided(void);

/* Moves the pointer, under the instance's lock. Nothing that @generation holds stays declined. */
void confirmed_set(const struct generation *generation, struct error *error);

/* The highest number on record, or 0. */
uint64_t newest_number(void);

/*
 * Declines @config, and each configured list of @tried, unless the generation @kept has the same.
 */
void decline_config(const struct config *config, const struct generation *kept,
		    struct error *error);
void decline_lists(const struct generation *tried, const struct generation *kept,
		   struct error *error);

/* What is in force is never declined. */
bool config_is_declined(const struct config *config, const struct generation *in_force);
bool lists_are_declined(const struct vec *lists, const struct generation *in_force,
			const char *section);

void declined_forget_all(void);
