/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The cells of a table's row, and the delimiter between them. */
#pragma once

#include "lists/words.h"

#define CELLS_MAX 256

struct cells {
	struct slice line; /* without its line end */
	uint32_t count;	   /* of @all */
	uint32_t breaks;   /* line ends inside quotes */
	bool too_wide;	   /* it has more cells */
	bool open;	   /* the text ends inside quotes */
	struct slice all[CELLS_MAX + 1];
};

/*
 * Splits the row that @text starts with. A blank as @delimiter stands for any run of blanks and
 * tabs. Returns where the next row starts, or NULL if this one has no line end.
 */
const char *cells_split(struct cells *cells, struct slice text, char delimiter);

/* Trimmed and without its quotes, or empty if the row is shorter. */
static inline struct slice cell_at(const struct cells *cells, uint32_t column)
{
	return column < cells->count ? trim_spaces(cells->all[column]) :
				       (struct slice){ cells->line.end, cells->line.end };
}

uint32_t cells_count(struct slice line, char delimiter);
bool cell_is_address(struct slice cell);
/* Whether they could be addresses written as numbers, as in "16777216,16777471". */
bool cells_are_integer_range(struct slice first, struct slice last);
/* How many addresses, or such ranges, the row has. */
uint32_t cells_count_addresses(const struct cells *cells);

/* The delimiter that sets an address apart in @line, or NUL. */
char cells_delimiter(struct slice line);

/* The one that most lines of @sample have. */
char cells_elect_delimiter(struct slice sample);

/* ";192.0.2.1;scan" is a comment, or else a row whose first cell is empty. */
static inline bool may_lack_first_cell(struct slice line)
{
	return slice_peek(line) == ';' && cells_delimiter(line) == ';';
}

/* Whether it is such a row of a table of @width. One that is commented out has a cell more. */
static inline bool lacks_first_cell(struct slice line, char delimiter, uint32_t width)
{
	return delimiter == ';' && may_lack_first_cell(line) && cells_count(line, ';') == width;
}
