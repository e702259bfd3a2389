/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the first rows of a table show of its columns. Its slices point into the sample. */
#pragma once

#include "lists/forms/table.h"

#define SURVEY_KEPT_ROWS 200

/* Its name, and how many of its cells are of each kind. */
struct column {
	struct slice name;
	enum role named; /* the role that the name suggests */
	uint32_t filled, addresses;
	uint32_t lengths;   /* a number up to 128, or a netmask */
	uint32_t numbers;   /* as small as an AS number */
	uint32_t asns;	    /* AS and a number */
	uint32_t countries; /* two letters */
	uint32_t continents;
	uint32_t unknowns; /* such as - and ?? */
	uint32_t verdicts, oks;
};

struct survey {
	struct column columns[TABLE_COLUMNS_MAX];
	uint32_t width;
	bool lacks_first_cells;
	bool too_wide; /* some row has cells that were not looked at */
	struct slice rows[SURVEY_KEPT_ROWS];
	uint32_t row_count;
};

/* Looks at up to @rows rows, with @table's delimiter. It also finds @table's width and header. */
void survey_rows(struct survey *survey, struct table *table, struct slice sample, uint32_t rows);

/* Whether the values of column @other, as @role, make networks of those of column @entry. */
bool survey_fits(const struct survey *survey, const struct table *table, uint32_t entry,
		 uint32_t other, enum role role);

/* The column of this name, or number from 1; or -1. */
int survey_find(const struct survey *survey, struct slice choice);

/* Lists the columns of entries in @table or, if that is NULL, all. The caller frees the text. */
char *survey_describe(const struct survey *survey, const struct table *table);
