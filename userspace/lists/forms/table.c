// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define SURVEY_ROWS 2000

struct column {
	struct slice name;
	uint32_t filled;
	uint32_t addresses;
	uint32_t lengths; /* cells that are a number up to 128 */
};

struct survey {
	struct column columns[TABLE_COLUMNS_MAX];
	uint32_t width;
	bool lacks_first_cells;
	bool too_wide; /* some row has cells that were not looked at */
};

bool table_lacks_first_cells(struct slice sample)
{
	bool found = false;

	while (!slice_empty(sample)) {
		const struct slice line = trim_spaces(take_line(&sample, slice_find(sample, '\n')));

		if (is_comment(line))
			found = found || may_lack_first_cell(line);
		else if (!is_prose(line) || cells_delimiter(line))
			return false;
	}
	return found;
}

/* A row that is commented out has one cell more than the others. */
static bool is_row_without_first_cell(const struct table *table, struct slice line)
{
	return table->delimiter == ';' && may_lack_first_cell(line) &&
	       cells_count(line, ';') == table->width;
}

bool table_skips(const struct table *table, struct slice line)
{
	line = trim_spaces(line);
	if (slice_peek(line) != ';' || table->delimiter != ';')
		return is_comment(line);
	if (table->used_columns > 1 && table->roles[0] == COLUMN_OTHER &&
	    slice_find((struct slice){ line.at + 1, line.end }, ';'))
		return false;
	return !is_row_without_first_cell(table, line);
}

/* Returns whether the line holds an address, even a damaged one. */
static bool survey_line(struct survey *survey, struct cells *cells, bool counts)
{
	bool found = false;
	struct slice cell;
	uint32_t length;

	while (cells_take(cells, &cell) && cells->next <= TABLE_COLUMNS_MAX) {
		struct column *column = &survey->columns[cells->next - 1];

		found |= cell_is_address(cell);
		if (!counts || slice_empty(cell))
			continue;
		column->filled++;
		column->addresses += cell_is_address(cell);
		take(&cell, "/");
		column->lengths += scan_number(&cell, 128, &length) && slice_empty(cell);
		survey->width = MAX(survey->width, cells->next);
	}
	survey->too_wide |= cells->next > TABLE_COLUMNS_MAX;
	return found;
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
			    cell_is_address(cell) :
			    cell_is_address(cell) && (slice_empty(name) || !is_prose(name)))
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
	while (!slice_empty(before)) {
		struct slice line = take_line(&before, slice_find(before, '\n')), names = line;
		const bool comment = take(&names, "#") || take(&names, "//") ||
				     (table->delimiter != ';' && take(&names, ";"));
		const bool fits = cells_count(names, table->delimiter) == table->width;

		if (comment ? table->header || !fits : slice_peek(line) == ';' && !fits)
			continue;
		if (!read_names(survey, names, first_row, table->delimiter) || comment)
			continue;
		free(table->header);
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

		if (!cells.in_quotes && table_skips(table, line) &&
		    !(survey->lacks_first_cells && may_lack_first_cell(line)))
			continue;
		cells_start_line(&cells, line);
		again = cells;
		if (!survey_line(survey, &cells, rows) && !rows)
			continue;
		if (!rows++) {
			table->width = cells_count(line, table->delimiter);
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
	if (!survey->columns[fullest].addresses && survey->too_wide)
		reader_refuse(reader, 0,
			      "none of its first %d columns holds addresses; cut it down",
			      TABLE_COLUMNS_MAX);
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

static bool header_names_addresses(const struct survey *survey)
{
	for (const struct column *c = survey->columns; c < survey->columns + survey->width; c++)
		if (c->addresses && !slice_empty(c->name) && label_is_address(c->name))
			return true;
	return false;
}

/* Without a header to tell, nothing sets such a table apart from a list that is all comments. */
static void doubt_first_cells(struct reader *reader)
{
	if (!reader->options->force)
		reader_refuse(
			reader, 0,
			"ambiguous: every address is on a line that starts with ;. If those are rows with an empty first cell, choose a column with --column NUMBER; if they are comments, start them with #, or pass --force to take the list as empty");
}

static bool is_length_column(const struct column *column)
{
	return label_is_length(column->name) && column->lengths * 2 > column->filled;
}

void table_survey(struct reader *reader, struct table *table)
{
	const struct slice sample = reader->source.unread;
	struct survey survey = { .lacks_first_cells = table_lacks_first_cells(sample) };

	*table = (struct table){
		.delimiter = survey.lacks_first_cells ? ';' : cells_elect_delimiter(sample),
	};
	survey_rows(&survey, table, sample);
	if (reader->options->column) {
		choose_columns(reader, &survey, table);
	} else if (survey.lacks_first_cells && !header_names_addresses(&survey)) {
		doubt_first_cells(reader);
		table->width = 0;
		return;
	} else {
		guess_columns(reader, &survey, table);
	}
	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX; i++) {
		if (!table->roles[i] && label_is_action(survey.columns[i].name))
			table->roles[i] = COLUMN_ACTION;
		if (!table->roles[i] && is_length_column(&survey.columns[i]))
			table->roles[i] = COLUMN_LENGTH;
		if (table->roles[i])
			table->used_columns = i + 1;
	}
}
