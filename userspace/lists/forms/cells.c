// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/cells.h"

#include <sys/param.h>

#include "lists/reader.h"

#define VOTING_ROWS 200

static const char delimiters[] = ",;\t| ";

/* Where the cell at the start of @text ends. A blank as @delimiter stands for tabs too. */
static inline const char *find_end(struct slice text, char delimiter)
{
	if (slice_peek(text) == delimiter)
		return text.at;
	return block_find(text, delimiter, delimiter == ' ' ? '\t' : delimiter);
}

/* Takes the rest of a quoted cell, in which "" is a quote. */
static inline struct slice take_quoted_cell(struct slice *rest, bool *goes_on)
{
	struct slice cell = *rest;

	do {
		cell.end = block_find(*rest, '"', '"');
		rest->at = cell.end;
		*goes_on = !take(rest, "\"");
	} while (take(rest, "\""));
	return cell;
}

inline __attribute__((always_inline)) bool cells_take(struct cells *cells, struct slice *cell)
{
	struct slice rest = { cells->rest.at, cells->rest.end }, found;
	const char *end;

	if (cells->line_ended)
		return false;
	while (slice_peek(rest) == ' ' || (cells->delimiter == ' ' && slice_peek(rest) == '\t'))
		rest.at++;
	if (cells->in_quotes || take(&rest, "\"")) {
		found = take_quoted_cell(&rest, &cells->in_quotes);
		end = find_end(rest, cells->delimiter);
	} else {
		end = find_end(rest, cells->delimiter);
		found = (struct slice){ rest.at, end };
	}
	*cell = trim_spaces(found);
	cells->line_ended = end == rest.end;
	cells->rest.at = end + (end != rest.end);
	cells->next++;
	return true;
}

uint32_t cells_split(struct cells *cells, struct slice *all, uint32_t count)
{
	while (cells->next < count && cells_take(cells, &all[cells->next]))
		;
	return cells->next;
}

/* One bit for each of the 16 bytes at @at that is a quote, a line feed or @delimiter. */
static inline uint32_t find_marks(const char *at, char delimiter)
{
	const block_t block = block_at(at);

	return block_bits((block == '"') | (block == '\n') | (block == (signed char)delimiter));
}

uint32_t cells_take_line(struct slice *text, char delimiter, struct slice *all, uint32_t count)
{
	const char *start = text->at;
	uint32_t found = 0;
	bool quoted = false;

	for (const char *block = start; block < text->end; block += 16) {
		for (uint32_t marks = find_marks(block, delimiter); marks; marks &= marks - 1) {
			const char *const at = block + __builtin_ctz(marks);

			if (*at == '"') {
				if (!quoted && at != start)
					return 0;
				quoted = !quoted;
			} else if (!quoted) {
				if (found < count)
					all[found++] = (struct slice){ start, at };
				start = at + 1;
			}
			if (*at != '\n')
				continue;
			text->at = quoted ? text->at : start;
			return quoted ? 0 : found;
		}
	}
	return 0;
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

	take(&cell, "!");
	return !scan_whole_published(cell, &scanned);
}

bool cells_are_integer_range(struct slice first, struct slice last)
{
	struct scanned start, end;

	return slice_length(last) >= strlen("16777215") && scan_integer(first, &start) &&
	       scan_integer(last, &end) && !field_extend(&start, ROLE_LAST, last);
}

/* As in "alert ip [192.0.2.1,192.0.2.2,...", where a list inside other text goes on in @next. */
static bool ends_in_other_address(struct slice cell, struct slice next)
{
	struct slice last = { cell.end, cell.end };

	while (last.at > cell.at && !strchr(" [({=\"'", last.at[-1]))
		last.at--;
	return last.at > cell.at && cell_is_address(last) &&
	       memcmp(last.at, next.at, MIN(slice_length(last), slice_length(next))) != 0;
}

char cells_delimiter(struct slice line)
{
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		struct cells cells = { .rest = line, .delimiter = *delimiter };
		uint32_t addresses = 0;
		struct slice cell, before = { 0 };

		for (; cells_take(&cells, &cell); before = cell) {
			const bool is_address = cell_is_address(cell);

			if (is_address && !addresses && *delimiter == ',' && before.at &&
			    *before.end != '"' && ends_in_other_address(before, cell))
				return '\0';
			addresses += is_address || cells_are_integer_range(before, cell);
		}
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
	return votes[best] || slice_find(sample, ',') ? delimiters[best] : ' ';
}
