/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each column of a table holds. */
#pragma once

#include "lists/columns.h"
#include "lists/forms/preview.h"

#define ROW_ENTRIES_MAX 8

struct entry_column {
	uint32_t column;
	int extent;	 /* the column with its end, length or count; or -1 */
	bool by_content; /* no name or option says so, and therefore every row must fit */
};

struct table {
	char delimiter;
	struct column columns[CELLS_MAX];
	struct entry_column entries[ROW_ENTRIES_MAX];
	uint32_t entry_count;
	uint8_t others[CELLS_MAX]; /* the rest of the columns that have a role */
	uint32_t other_count;
	uint8_t tested[CONDITIONS_MAX]; /* the column that each condition is about */
	uint32_t tested_columns;	/* those after have no condition */
	uint32_t width;			/* the cells of the first row */
	bool integers;			/* its addresses are written as numbers */
	bool registry;
	char *header; /* the header row, or NULL. The caller frees it. */
};

/* Whether all addresses of @sample stand on lines of which may_lack_first_cell() holds. */
bool table_lacks_first_cells(struct slice sample);

/* The delimiter of a plain list's columns: a tab, or a blank. */
char table_plain_delimiter(struct slice sample);

enum later_columns {
	LATER_UNNAMED,
	LATER_HARMLESS, /* by their names */
	LATER_QUALIFY,	/* they change what the entries mean, so it is to be read as a table */
};

/* What the columns after the entries of a plain list are. */
enum later_columns table_later_columns(const struct reader *reader);

/* Each lays out a @table that is all zero, the first from the reader's window, or refuses the file.
 */
void table_lay_out(struct reader *reader, struct table *table, char delimiter);
void table_lay_out_registry(struct reader *reader, struct table *table);

/* Whether @line is blank or a comment. In a table, a leading ; can also be an empty cell. */
bool table_skips(const struct table *table, struct slice line);
