/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each column of a table holds. */
#pragma once

#include "lists/forms/cells.h"
#include "lists/reader.h"

#define TABLE_COLUMNS_MAX 256

struct table {
	char delimiter;
	uint8_t roles[TABLE_COLUMNS_MAX]; /* enum role */
	uint16_t ends[TABLE_COLUMNS_MAX]; /* the column with the end of each entry, from 1; or 0 */
	uint8_t tested[CONDITIONS_MAX];	  /* the column that each condition is about */
	uint32_t tested_columns;	  /* those after have no condition */
	uint32_t used_columns;		  /* and those after these no role either */
	uint32_t width;			  /* the cells of the first row */
	bool integers;			  /* its addresses are written as numbers */
	bool wants_asn;
	bool registry;
	char *header; /* the header row, or NULL. The caller frees it. */
};

/* Whether all addresses of @sample stand on lines of which may_lack_first_cell() holds. */
bool table_lacks_first_cells(struct slice sample);

/* The delimiter of a plain list's columns: a tab, or a blank. */
char table_plain_delimiter(struct slice sample);

/* Whether the later columns of a plain list change what its entries mean. */
bool table_qualifies_entries(struct slice sample);

/* Each lays the table out, the first from the reader's window, or refuses the file. */
void table_survey(struct reader *reader, struct table *table, char delimiter);
void table_lay_out_registry(struct reader *reader, struct table *table);

/* Whether @line is blank or a comment. In a table, a leading ; can also be an empty cell. */
bool table_skips(const struct table *table, struct slice line);
