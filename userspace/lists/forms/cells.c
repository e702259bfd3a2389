// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/cells.h"

#include <sys/param.h>

#include "lists/reader.h"

#define VOTING_ROWS 200

static const char delimiters[] = ",;\t| ";

/* One bit for each of the first 16 bytes of @text that is a quote, a line feed or a delimiter. */
static inline uint32_t find_marks(struct slice text, char delimiter, bool blanks)
{
	const block_t block = block_at(text.at);
	const uint32_t marks =
		block_bits((block == '"') | (block == '\n') | (block == (signed char)delimiter) |
			   (block == (signed char)(blanks ? '\t' : delimiter)));

	return __builtin_expect(slice_length(text) < sizeof(block), 0) ?
		       marks & ~block_past_end(text) :
		       marks;
}

static inline bool starts_cell(const char *start, const char *at)
{
	while (at > start && at[-1] == ' ')
		at--;
	return at == start;
}

static ALWAYS_INLINE const char *split(struct cells *cells, struct slice text, char delimiter,
				       bool blanks)
{
	struct slice *cell = cells->all, *const spare = cell + CELLS_MAX;
	const char *start = text.at, *closing = NULL, *at;
	bool quoted = false;

	cells->breaks = 0;
	for (struct slice rest = text; rest.at < rest.end; rest.at += sizeof(block_t)) {
		for (uint32_t marks = find_marks(rest, delimiter, blanks); marks;
		     marks &= marks - 1) {
			at = rest.at + (uint32_t)__builtin_ctz(marks);
			if (*at == '"') {
				/* Inside quotes, "" is a quote. */
				if (quoted)
					closing = at;
				else if (closing ? at != closing + 1 : !starts_cell(start, at))
					continue;
				else if (!closing)
					start = at + 1;
				quoted = !quoted;
			} else if (quoted) {
				cells->breaks += *at == '\n';
			} else if (*at == '\n') {
				goto ended;
			} else {
				*cell = (struct slice){ start, closing ?: at };
				if (cell < spare && (!blanks || at > start))
					cell++;
				start = at + 1;
				closing = NULL;
			}
		}
	}
	at = text.end;
ended:
	cells->line = (struct slice){ text.at, at - (at > start && at[-1] == '\r') };
	*cell = (struct slice){ start, closing && !quoted ? closing : cells->line.end };
	cells->too_wide = cell == spare;
	cells->count = cell - cells->all + (cell < spare);
	cells->open = quoted;
	return at < text.end ? at + 1 : NULL;
}

const char *cells_split(struct cells *cells, struct slice text, char delimiter)
{
	return delimiter == ' ' ? split(cells, text, ' ', true) :
				  split(cells, text, delimiter, false);
}

uint32_t cells_count(struct slice line, char delimiter)
{
	struct cells cells;

	cells_split(&cells, line, delimiter);
	return cells.count;
}

bool cell_is_address(struct slice cell)
{
	struct scanned scanned;

	take(&cell, "!");
	return !scan_whole_published(cell, &scanned);
}

bool cells_are_integer_range(struct slice first, struct slice last)
{
	struct scanned start, end;

	return slice_length(last) >= strlen("16777215") && scan_integer(first, &start) &&
	       scan_integer(last, &end) && !field_extend(&start, ROLE_LAST, last);
}

uint32_t cells_count_addresses(const struct cells *cells)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < cells->count; i++)
		count += cell_is_address(cell_at(cells, i)) ||
			 cells_are_integer_range(cell_at(cells, i), cell_at(cells, i + 1));
	return count;
}

/* As in "alert ip [192.0.2.1,192.0.2.2,...", where the first address stands inside other text. */
static bool starts_inside_text(const struct cells *cells)
{
	struct slice cell, last, next;
	uint32_t i = 0;

	while (i < cells->count && !cell_is_address(cell_at(cells, i)))
		i++;
	if (!i || i == cells->count)
		return false;
	last = cell = cell_at(cells, i - 1);
	next = cell_at(cells, i);
	for (last.at = last.end; last.at > cell.at && !strchr(" [({=\"'", last.at[-1]);)
		last.at--;
	return *cell.end != '"' && last.at > cell.at && cell_is_address(last) &&
	       memcmp(last.at, next.at, MIN(slice_length(last), slice_length(next))) != 0;
}

char cells_delimiter(struct slice line)
{
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		struct cells cells;
		uint32_t addresses;

		cells_split(&cells, line, *delimiter);
		addresses = cells_count_addresses(&cells);
		if (*delimiter == ',' && starts_inside_text(&cells))
			break;
		/* Blanks part the words of any sentence, so they need two addresses first. */
		if (*delimiter == ' ')
			return addresses >= 2 && cell_is_address(take_word(&line)) ? ' ' : '\0';
		if (addresses ?
			    cells.count > 1 || (*line.at == '"' &&
						slice_equal(unquote(line), cell_at(&cells, 0))) :
			    cells.too_wide && scan_mentions_address(line))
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
	return votes[best] || slice_find(sample, ',') ? delimiters[best] : ' ';
}
