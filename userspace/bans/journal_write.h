/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Appending to the journal, and compacting it. Both need the instance's lock for writing. */
#pragma once

#include "bans/journal.h"

/* Lines in memory, until they are appended in one step. It must not move. */
struct journal_draft {
	struct journal_clock clock; /* of its last heading */
	bool implies_since;	    /* that heading has a command */
	size_t bans;
	FILE *out;
	char *text;
	size_t bytes;
};

void journal_draft_open(struct journal_draft *draft);
void journal_draft_heading(struct journal_draft *draft, const struct journal_heading *heading);

/* A ban that has expired is written as removed. */
void journal_draft_ban(struct journal_draft *draft, const struct ban *ban);

void journal_draft_close(struct journal_draft *draft);
#define AUTO_DRAFT __attribute__((cleanup(journal_draft_close)))

/* Returns 0 once it is on the disk, or -1 with errno set and the file as it was. */
int journal_append(struct journal_draft *draft);

/* How much to keep of what has ended. */
struct journal_keep {
	int64_t seconds;
	size_t bytes;
};

/* Writes what is kept of @journal to @out, unless that is NULL. Returns about how many bytes. */
size_t journal_compact(const struct journal *journal, struct journal_keep keep, FILE *out);
