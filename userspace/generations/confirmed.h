/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the operator has decided: the generation that is confirmed, and what was declined by a trial
 * that nobody confirmed or by a rollback. A boot must not put that back, though the files hold it.
 */
#pragma once

#include "base/error.h"
#include "generations/generation.h"

/* Its number, or 0. */
uint64_t confirmed_number(struct error *error);

/* Whether there should be one: the pointer names one, or is itself damaged. */
bool confirmed_is_expected(struct error *error);

/* Says that a boot could not read it, until the operator has said which lists to have. */
#define MARK_LOST "lost_generation"

/* Whether there has ever been one, or an `unload`. */
bool confirmed_is_decided(struct error *error);

/* Moves the pointer, under the instance's lock. Nothing that @generation holds stays declined. */
void confirmed_set(const struct generation *generation, struct error *error);

/* The highest number on record, or 0. */
uint64_t newest_number(void);

/* Declines @config, and each configured list of @tried, unless the generation @kept has the same.
 */
void decline_config(const struct config *config, const struct generation *kept,
		    struct error *error);
void decline_lists(const struct generation *tried, const struct generation *kept,
		   struct error *error);

/* What is in force is never declined. */
bool config_is_declined(const struct config *config, const struct generation *in_force,
			struct error *error);
bool lists_are_declined(const struct vec *lists, const struct generation *in_force,
			const char *section, struct error *error);

void declined_forget_all(void);
