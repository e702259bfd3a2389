/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plan for the lists of the configuration, in which a failure belongs to one list. */
#pragma once

#include "policy/change.h"

enum occasion {
	OCCASION_LOAD,	 /* the operator is watching: any failure changes nothing */
	OCCASION_START,	 /* a list that fails stays as it was, and those loaded by hand stay */
	OCCASION_UPDATE, /* the same, with the feeds' downloads, under store_lock() */
};

/* Start from all zero but the first two. */
struct configured {
	const struct config *config;
	enum occasion occasion;
	bool is_before_trial; /* @config was never confirmed, and has given way to @confirmed */
	struct config confirmed;
	struct allowances allowlist;
	struct vec fetched; /* struct list_facts: the downloads that were accepted */
	char *failure; /* the last cause for which a list or the allowlist stayed behind, or NULL */
};

/* Returns -1 if @change failed as a whole. */
int configured_change(struct configured *configured, struct change *change);

/* Takes the configured lists in force as accepted, also for the next boot. */
void configured_confirm(const struct manifest *in_force);

/* Why only the operator may replace the lists in force, or NULL. */
const char *configured_must_wait(const struct in_force *old);

void configured_free(struct configured *configured);
#define AUTO_CONFIGURED __attribute__((cleanup(configured_free)))
