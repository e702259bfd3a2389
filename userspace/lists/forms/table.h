/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The cells of a CSV file, and which of its columns hold the entries. */
#pragma once

#include "lists/reader.h"

#define TABLE_COLUMNS_MAX 256

/* Walks the cells of a row. A quoted cell can go on over several lines. */
struct cells {
	struct slice rest;
	char delimiter;
	bool in_quotes;
	bool line_ended;
	uint32_t next; /* the number of the next cell, from 0 */
};

static inline void cells_start_line(struct cells *cells, struct slice line)
{
	cells->rest = line;
	cells->line_ended = false;
	cells->next = cells->in_quotes ? cells->next - 1 : 0;
}

/* The next cell, trimmed and without its quotes. False at the end of the line. */
bool cells_take(struct cells *cells, struct slice *cell);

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
	uint32_t header_cells;
	char *header; /* the header row, or NULL. The caller frees it. */
};

/* The delimiter that sets an address apart in @line, or NUL. */
char table_delimiter(struct slice line);

/* Lays the table out from the reader's window, or refuses the file. */
void table_survey(struct reader *reader, struct table *table);

/* Whether @line is blank or a comment. In a table, a leading ; can also be an empty cell. */
bool table_skips(const struct table *table, struct slice line);
