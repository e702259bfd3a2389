// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/cells.h"

#include "lists/reader.h"

#define VOTING_ROWS 200

static const char delimiters[] = ",;\t| ";

static inline const char *find_byte(const char *at, const char *end, char c)
{
	while (at < end && *at != c)
		at++;
	return at;
}

/* Takes the rest of a quoted cell, in which "" is a quote. */
static struct slice take_quoted_cell(struct cells *cells)
{
	struct slice *rest = &cells->rest, cell = *rest;

	do {
		cell.end = slice_find(*rest, '"') ?: rest->end;
		rest->at = cell.end;
		cells->in_quotes = !take(rest, "\"");
	} while (take(rest, "\""));
	return cell;
}

bool cells_take(struct cells *cells, struct slice *cell)
{
	struct slice *rest = &cells->rest;
	const char *end;

	if (cells->line_ended)
		return false;
	while (slice_peek(*rest) == ' ')
		rest->at++;
	if (cells->in_quotes || take(rest, "\"")) {
		*cell = take_quoted_cell(cells);
		end = find_byte(rest->at, rest->end, cells->delimiter);
	} else {
		end = find_byte(rest->at, rest->end, cells->delimiter);
		*cell = (struct slice){ rest->at, end };
	}
	*cell = trim_spaces(*cell);
	cells->line_ended = end == rest->end;
	rest->at = end + !cells->line_ended;
	cells->next++;
	return true;
}

uint32_t cells_count(struct slice line, char delimiter)
{
	struct cells cells = { .rest = line, .delimiter = delimiter };
	struct slice cell;

	while (cells_take(&cells, &cell))
		;
	return cells.next;
}

bool cell_is_address(struct slice cell)
{
	struct scanned scanned;

	return !scan_whole_published(cell, &scanned);
}

char cells_delimiter(struct slice line)
{
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		struct cells cells = { .rest = line, .delimiter = *delimiter };
		uint32_t addresses = 0;
		struct slice cell;

		while (cells_take(&cells, &cell))
			addresses += cell_is_address(cell);
		/* Blanks part the words of any sentence, so they need two addresses first. */
		if (*delimiter == ' ')
			return addresses >= 2 && cell_is_address(take_word(&line)) ? ' ' : '\0';
		if (addresses && (cells.next > 1 || !slice_find(line, *delimiter)) &&
		    (cells.next > 1 ||
		     (line.end[-1] == '"' && slice_length(line) == slice_length(cell) + 2)))
			return *delimiter;
	}
	return '\0';
}

char cells_elect_delimiter(struct slice sample)
{
	uint32_t votes[sizeof(delimiters)] = { 0 };
	struct slice line;
	size_t best = 0;

	for (uint32_t row = 0; row < VOTING_ROWS && sample_next(&sample, &line); row++)
		votes[strchr(delimiters, cells_delimiter(line)) - delimiters]++;
	for (size_t i = 1; delimiters[i]; i++)
		if (votes[i] > votes[best])
			best = i;
	return delimiters[best];
}
