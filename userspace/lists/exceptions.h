/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rows that take addresses away from other rows of the same file. */
#pragma once

#include "lists/fields.h"
#include "lists/reader.h"

/* The entries that an exception cuts. */
enum reach {
	REACH_LATER,	     /* the first match wins: nginx's allow */
	REACH_EARLIER,	     /* a deletion of addresses */
	REACH_EARLIER_EQUAL, /* a deletion of one element */
	REACH_WIDER,	     /* the longest prefix wins: ipset's nomatch */
	REACH_AROUND,	     /* the same, but an equal entry stays: a table that has both */
	REACH_ALL,
};

void exceptions_add(struct reader *reader, const struct entry *entry, enum reach reach);

/* Adds a row that may have an action beside it. In an allow file, the rows that allow are entries.
 */
void exceptions_add_row(struct reader *reader, const struct scanned *scanned, enum action action,
			enum reach reach);

/* An exception for every address of both families. */
void exceptions_add_all(struct reader *reader, enum reach reach);

/* Once all is read: cuts the reader's entries. */
void exceptions_apply(struct reader *reader);
