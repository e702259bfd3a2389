/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The cells of a CSV file, and the delimiter between them. */
#pragma once

#include <stdint.h>

#include "lists/slice.h"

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

/* Takes cells into @all until it has @count, or the line ends. Returns how many it has. */
uint32_t cells_split(struct cells *cells, struct slice *all, uint32_t count);

/*
 * Takes a line from @text, several times as fast as cells_split(), and gives up to @count cells as
 * they are written. Returns how many, or 0 for a line that is unended or oddly quoted.
 */
uint32_t cells_take_line(struct slice *text, char delimiter, struct slice *all, uint32_t count);

uint32_t cells_count(struct slice line, char delimiter);
bool cell_is_address(struct slice cell);
/* Whether they could be addresses written as numbers, as in "16777216,16777471". */
bool cells_are_integer_range(struct slice first, struct slice last);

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
