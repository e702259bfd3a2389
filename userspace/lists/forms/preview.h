/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The header and the first rows of a table. Its slices point into the reader's window. */
#pragma once

#include "lists/forms/cells.h"
#include "lists/reader.h"

#define PREVIEW_KEPT_ROWS 200

/* A column's name, and how many of its cells are of each kind. */
struct column_preview {
	struct slice name;
	enum role named; /* the role that the name gives, or ROLE_UNNAMED */
	uint32_t filled; /* with anything but a mark for "unknown" */
	uint32_t addresses;
	uint32_t masks;
	uint32_t numbers;   /* as small as an AS number */
	uint32_t asns;	    /* AS and a number */
	uint32_t countries; /* two letters */
	uint32_t continents;
	uint32_t actions; /* other than OK, which looks like a country */
};

/* Start with @delimiter and @lacks_first_cells. */
struct preview {
	char delimiter;
	bool lacks_first_cells;
	bool too_wide;	     /* some row has cells that were not looked at */
	struct slice header; /* unless it is commented out */
	bool integers;	     /* it shows no address, unless as a number */
	bool names_entries;  /* as "ip" does */
	bool has_names;	     /* from a line that is surely a header */
	uint32_t width, first_width;
	uint32_t fullest; /* the column with the most addresses */
	struct column_preview columns[CELLS_MAX];
	struct slice rows[PREVIEW_KEPT_ROWS];
	uint32_t row_count;
};

void preview_take(struct preview *preview, struct slice sample, uint32_t rows);

enum fit {
	FIT_NONE,
	FIT_POSSIBLE,
	FIT_CERTAIN, /* chance is ruled out */
};

/* How well the column after @entry makes networks of the rows. */
bool preview_has_lengths(const struct preview *preview, uint32_t entry);
enum fit preview_fit_ends(const struct preview *preview, uint32_t entry);

/* The column of this name, or number from 1; or -1. */
int preview_find(const struct preview *preview, struct slice choice);

/* Appends the number and the name of @column to the list in @text. */
void preview_describe(const struct preview *preview, uint32_t column, char **text);
