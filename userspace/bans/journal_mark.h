/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whether an instance's live table and the journal agree. It is a mark, so it needs no disk. */
#pragma once

#include "kernel/instance.h"

/* The last look at whether a compaction would pay. */
struct journal_review {
	uint64_t bytes; /* of the file afterwards */
	int64_t uptime;
	int64_t history_seconds;
};

/* All zero is a new instance. */
struct journal_mark {
	bool restored;	     /* the table has got all that the journal held */
	bool table_is_ahead; /* it may have changes that the journal lacks */
	int64_t epoch;	     /* of the clock by which the bans of earlier boots got their ends */
	uint64_t inode;	     /* these two are of the file as we left it, or 0 */
	uint64_t bytes;
	struct journal_review review;
};

struct journal_mark journal_mark_read(const struct instance *instance);
void journal_mark_write(const struct instance *instance, const struct journal_mark *mark);

void journal_mark_note_file(struct journal_mark *mark);

/* Whether nobody else has changed the file since it was noted. */
bool journal_mark_knows_file(const struct journal_mark *mark);
