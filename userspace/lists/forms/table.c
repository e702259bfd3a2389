// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define SURVEY_ROWS 2000

static const char delimiters[] = ",;\t| ";

struct column {
	struct slice name;
	uint32_t filled;
	uint32_t addresses;
	uint32_t lengths; /* cells that are a number up to 128 */
};

struct survey {
	struct column columns[TABLE_COLUMNS_MAX];
	uint32_t width;
};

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

static bool is_address(struct slice cell)
{
	struct scanned scanned;

	return !scan_whole_published(cell, &scanned);
}

char table_delimiter(struct slice line)
{
	for (const char *delimiter = delimiters; *delimiter; delimiter++) {
		struct cells cells = { .rest = line, .delimiter = *delimiter };
		uint32_t addresses = 0;
		struct slice cell;

		while (cells_take(&cells, &cell))
			addresses += is_address(cell);
		/* Blanks part the words of any sentence, so they need two addresses first. */
		if (*delimiter == ' ')
			return addresses >= 2 && is_address(take_word(&line)) ? ' ' : '\0';
		if (addresses && (cells.next > 1 || !slice_find(line, *delimiter)) &&
		    (cells.next > 1 ||
		     (line.end[-1] == '"' && slice_length(line) == slice_length(cell) + 2)))
			return *delimiter;
	}
	return '\0';
}

static char elect_delimiter(struct slice sample)
{
	uint32_t votes[sizeof(delimiters)] = { 0 };
	struct slice line;
	size_t best = 0;

	for (uint32_t row = 0; row < SURVEY_ROWS / 10 && sample_next(&sample, &line); row++)
		votes[strchr(delimiters, table_delimiter(line)) - delimiters]++;
	for (size_t i = 1; delimiters[i]; i++)
		if (votes[i] > votes[best])
			best = i;
	return delimiters[best];
}

bool table_skips(const struct table *table, struct slice line)
{
	line = trim_spaces(line);
	return is_comment(line) && !(slice_peek(line) == ';' && table->delimiter == ';' &&
				     table->used_columns > 1 && table->roles[0] == COLUMN_OTHER &&
				     slice_find((struct slice){ line.at + 1, line.end }, ';'));
}

/* Returns whether the line holds an address, even a damaged one. */
static bool survey_line(struct survey *survey, struct cells *cells, bool counts)
{
	bool found = false;
	struct slice cell;
	uint32_t length;

	while (cells_take(cells, &cell) && cells->next <= TABLE_COLUMNS_MAX) {
		struct column *column = &survey->columns[cells->next - 1];

		found |= is_address(cell);
		if (!counts || slice_empty(cell))
			continue;
		column->filled++;
		column->addresses += is_address(cell);
		take(&cell, "/");
		column->lengths += scan_number(&cell, 128, &length) && slice_empty(cell);
		survey->width = MAX(survey->width, cells->next);
	}
	return found;
}

static uint32_t count_cells(struct slice line, char delimiter)
{
	struct cells cells = { .rest = line, .delimiter = delimiter };
	struct slice cell;

	while (cells_take(&cells, &cell))
		;
	return cells.next;
}

/* Names the columns, unless @line has a damaged entry where the first row has a sound one. */
static bool read_names(struct survey *survey, struct slice line, struct slice first_row,
		       char delimiter)
{
	struct cells names = { .rest = line, .delimiter = delimiter };
	struct cells row = { .rest = first_row, .delimiter = delimiter };
	struct slice name, cell;

	while (cells_take(&row, &cell))
		if (!cells_take(&names, &name) ?
			    is_address(cell) :
			    is_address(cell) && (slice_empty(name) || !is_prose(name)))
			return false;
	names = (struct cells){ .rest = line, .delimiter = delimiter };
	while (cells_take(&names, &name) && names.next <= TABLE_COLUMNS_MAX)
		survey->columns[names.next - 1].name = name;
	return true;
}

/* The header is the last line before the first row that fits it. It may be commented out. */
static void find_header(struct survey *survey, struct table *table, struct slice before,
			struct slice first_row)
{
	const uint32_t width = count_cells(first_row, table->delimiter);

	while (!slice_empty(before)) {
		struct slice line = take_line(&before, slice_find(before, '\n')), names = line;
		const bool comment = take(&names, "#") || take(&names, "//");

		if (comment && (table->header || count_cells(names, table->delimiter) != width))
			continue;
		if (!read_names(survey, names, first_row, table->delimiter) || comment)
			continue;
		free(table->header);
		table->header_cells = width;
		table->header = must(strndup(line.at, slice_length(line)));
	}
}

static void survey_rows(struct survey *survey, struct table *table, struct slice sample)
{
	struct cells cells = { .delimiter = table->delimiter };
	const char *const start = sample.at;

	for (uint32_t rows = 0; rows < SURVEY_ROWS && !slice_empty(sample);) {
		const struct slice line = take_line(&sample, slice_find(sample, '\n'));
		struct cells again;

		if (!cells.in_quotes && is_comment(trim_spaces(line)))
			continue;
		cells_start_line(&cells, line);
		again = cells;
		if (!survey_line(survey, &cells, rows) && !rows)
			continue;
		if (!rows++) {
			find_header(survey, table, (struct slice){ start, line.at }, line);
			survey_line(survey, &again, true);
		}
	}
}

/* Lists @all columns, or those of entries. The caller frees the text. */
static char *describe_columns(const struct survey *survey, const struct table *table, bool all)
{
	const char *separator = "";
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (uint32_t i = 0; i < survey->width && ftell(out) < 400; i++) {
		const struct slice name = survey->columns[i].name;

		if (!all && table->roles[i] != COLUMN_ENTRY)
			continue;
		fprintf(out, "%s%u", separator, i + 1);
		if (!slice_empty(name))
			fprintf(out, " \"%.*s\"", (int)MIN(slice_length(name), 40), name.at);
		separator = ", ";
	}
	fclose(out);
	return text;
}

static int find_column(const struct survey *survey, struct slice choice)
{
	uint32_t number;

	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX && !slice_empty(choice); i++)
		if (survey->columns[i].name.at &&
		    slice_length(survey->columns[i].name) == slice_length(choice) &&
		    !strncasecmp(survey->columns[i].name.at, choice.at, slice_length(choice)))
			return (int)i;
	return scan_number(&choice, survey->width, &number) && slice_empty(choice) ?
		       (int)number - 1 :
		       -1;
}

static bool choose_range(const struct survey *survey, struct table *table, struct slice choice)
{
	for (const char *dash = choice.at; dash < choice.end; dash++) {
		const int first =
			*dash == '-' ? find_column(survey, (struct slice){ choice.at, dash }) : -1;
		const int last =
			first >= 0 ? find_column(survey, (struct slice){ dash + 1, choice.end }) :
				     -1;

		if (last > first && first >= 0) {
			table->roles[first] = COLUMN_FIRST;
			table->roles[last] = COLUMN_LAST;
			return true;
		}
	}
	return false;
}

static void choose_columns(struct reader *reader, const struct survey *survey, struct table *table)
{
	const char *option = reader->options->column;
	struct slice rest = { option, option + strlen(option) };

	do {
		const struct slice choice = slice_before(rest, ',');
		const int column = find_column(survey, choice);

		if (column >= 0) {
			table->roles[column] = COLUMN_ENTRY;
		} else if (!choose_range(survey, table, choice)) {
			AUTO_FREE char *all = describe_columns(survey, table, true);

			reader_refuse(reader, 0, "it has no column \"%.*s\"; its columns are %s",
				      SLICE_ARGS(choice), all);
		}
		rest.at = choice.end;
	} while (take(&rest, ","));
}

/* A column counts if most of what it holds is addresses, and its name is not a description's. */
static void guess_columns(struct reader *reader, const struct survey *survey, struct table *table)
{
	uint32_t found = 0, fullest = 0;
	AUTO_FREE char *names = NULL;

	for (uint32_t i = 0; i < survey->width; i++) {
		const struct column *column = &survey->columns[i];

		if (column->addresses * 2 > column->filled && !label_describes(column->name)) {
			table->roles[i] = COLUMN_ENTRY;
			found++;
		}
		if (column->addresses > survey->columns[fullest].addresses)
			fullest = i;
	}
	if (!found && !label_describes(survey->columns[fullest].name)) {
		table->roles[fullest] = COLUMN_ENTRY;
		return;
	}
	names = describe_columns(survey, table, !found);
	if (!found)
		reader_refuse(
			reader, 0,
			"only a column of descriptions holds addresses; choose one of %s with --column",
			names);
	else if (found > 1)
		reader_refuse(
			reader, 0,
			"ambiguous: columns %s all hold addresses; choose with --column NAME or NUMBER, or with --column FIRST-LAST if they are the ends of a range",
			names);
}

static bool is_length_column(const struct column *column)
{
	return label_is_length(column->name) && column->lengths * 2 > column->filled;
}

void table_survey(struct reader *reader, struct table *table)
{
	struct survey survey = { 0 };

	*table = (struct table){ .delimiter = elect_delimiter(reader->source.unread) };
	survey_rows(&survey, table, reader->source.unread);
	if (reader->options->column)
		choose_columns(reader, &survey, table);
	else
		guess_columns(reader, &survey, table);
	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX; i++) {
		if (!table->roles[i] && label_is_action(survey.columns[i].name))
			table->roles[i] = COLUMN_ACTION;
		if (!table->roles[i] && is_length_column(&survey.columns[i]))
			table->roles[i] = COLUMN_LENGTH;
		if (table->roles[i])
			table->used_columns = i + 1;
	}
}
