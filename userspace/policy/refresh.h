/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Bringing the lists of a generation up to date with the sources that its configuration names. */
#pragma once

#include "base/error.h"
#include "policy/section.h"

/* Start from all zero but the first three. */
struct refresh {
	enum occasion occasion;
	const struct vec *named;  /* const char *: rolled-back lists to resume; or NULL */
	const struct vec *forced; /* const char *: lists to take whatever the guard says; or NULL */

	struct vec fetched; /* struct held_list: the downloads that were taken */
	char *failure;	    /* the last cause for which something stayed behind, or NULL */
};

/*
 * For a plan. Edits and builds @change->next. A failure belongs to one list, which stays as it
 * was. Unless @prunes, a list stays although it has no section.
 */
int refresh_lists(struct refresh *refresh, struct change *change, bool prunes, struct error *error);

/* Keeps @cause as the failure. */
void refresh_note_failure(struct refresh *refresh, const char *cause);

void refresh_free(struct refresh *refresh);
