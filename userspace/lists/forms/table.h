/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which columns of a CSV file hold the entries. */
#pragma once

#include "lists/forms/cells.h"
#include "lists/reader.h"

#define TABLE_COLUMNS_MAX 256

enum column_role {
	COLUMN_OTHER,
	COLUMN_ENTRY,
	COLUMN_FIRST, /* of a range */
	COLUMN_LAST,
	COLUMN_LENGTH, /* the prefix length of the one entry */
	COLUMN_ACTION,
};

struct table {
	char delimiter;
	uint8_t roles[TABLE_COLUMNS_MAX];
	uint32_t used_columns; /* those after have no role */
	uint32_t width;	       /* the cells of the first row */
	char *header;	       /* the header row, or NULL. The caller frees it. */
};

/* Whether all addresses of @sample stand on lines of which may_lack_first_cell() holds. */
bool table_lacks_first_cells(struct slice sample);

/* Lays the table out from the reader's window, or refuses the file. */
void table_survey(struct reader *reader, struct table *table);

/* Whether @line is blank or a comment. In a table, a leading ; can also be an empty cell. */
bool table_skips(const struct table *table, struct slice line);
