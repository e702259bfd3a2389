// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lists/sizes.h"

#define ASN_LIKELY_MAX 999999

static void survey_cell(struct column *column, struct slice cell, bool is_address)
{
	const enum verdict verdict = verdict_of(cell);
	struct slice rest = whole_part(cell);
	uint32_t number;

	column->filled++;
	column->addresses += is_address;
	column->verdicts += verdict == VERDICT_ALLOW || verdict == VERDICT_BLOCK;
	column->oks += verdict == VERDICT_OK;
	column->unknowns += slice_is(cell, "-") || slice_is(cell, "??") || slice_is(cell, "None");
	if (country_number(cell)) {
		const char code[] = { ' ', cell.at[0], cell.at[1], '\0' };

		column->countries++;
		column->continents += !!strstr(" AF AN AS EU NA OC SA ZZ", code);
	}
	if (take_asn(&rest, &number) && (slice_empty(rest) || *rest.at == '_')) {
		column->asns += is_letter(*cell.at);
		column->numbers += number <= ASN_LIKELY_MAX;
	}
	take(&cell, "/");
	column->lengths += slice_starts(cell, "255.") ||
			   (is_address ? slice_starts(cell, "0.0.") :
					 size_parse(cell, &number) && number <= 128);
}

/* Returns whether the line holds an address, or a range in numbers. */
static bool survey_line(struct survey *survey, struct cells *cells, bool counts)
{
	struct slice cell, before = { 0 };
	bool found = false;

	for (; cells_take(cells, &cell) && cells->next <= TABLE_COLUMNS_MAX; before = cell) {
		const bool is_address = cell_is_address(cell);

		found = found || is_address || cells_are_integer_range(before, cell);
		if (!counts || slice_empty(cell))
			continue;
		survey_cell(&survey->columns[cells->next - 1], cell, is_address);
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
	while (cells_take(&names, &name))
		if (cells_are_integer_range(name, name))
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

void survey_rows(struct survey *survey, struct table *table, struct slice sample, uint32_t rows)
{
	struct cells cells = { .delimiter = table->delimiter };
	const char *const start = sample.at;

	for (uint32_t seen = 0; seen < rows && !slice_empty(sample);) {
		const struct slice line = take_line(&sample, slice_find(sample, '\n'));
		struct cells again;

		if (!cells.in_quotes && table_skips(table, line) &&
		    !(survey->lacks_first_cells && may_lack_first_cell(line)))
			continue;
		cells_start_line(&cells, line);
		again = cells;
		if (!survey_line(survey, &cells, seen) && !seen)
			continue;
		if (!again.in_quotes && survey->row_count < SURVEY_KEPT_ROWS)
			survey->rows[survey->row_count++] = line;
		if (!seen++) {
			table->width = cells_count(line, table->delimiter);
			find_header(survey, table, (struct slice){ start, line.at }, line);
			survey_line(survey, &again, true);
		}
	}
	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX; i++) {
		struct column *column = &survey->columns[i];

		if (slice_empty(column->name))
			continue;
		column->named = role_of(column->name);
		survey->width = MAX(survey->width, i + 1);
	}
}

bool survey_fits(const struct survey *survey, const struct table *table, uint32_t entry,
		 uint32_t other, enum role role)
{
	struct slice all[TABLE_COLUMNS_MAX];
	struct fit fit = { 0 };
	struct bw_addr last = { 0 };
	struct scanned host;

	for (uint32_t i = 0; i < survey->row_count; i++) {
		struct cells cells = { .rest = survey->rows[i], .delimiter = table->delimiter };

		if (cells_split(&cells, all, MAX(entry, other) + 1) <= MAX(entry, other) ||
		    field_scan(&host, all[entry], table->integers))
			continue;
		fit_note(&fit, &host, role, all[other]);
		if (role != ROLE_LAST || field_extend(&host, role, all[other]))
			continue;
		/* Ranges of any size tend to come in order, each after the end of the last. */
		if (i && bw_addr_less(&last, &host.entry.src.first))
			fit.round_bits += addr_number(&last, host.entry.family) + 1 ==
							  addr_number(&host.entry.src.first,
								      host.entry.family) ?
						  8 :
						  2;
		last = host.entry.src.last;
	}
	return fit_holds(&fit, role);
}

char *survey_describe(const struct survey *survey, const struct table *table)
{
	const char *separator = "";
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (uint32_t i = 0; i < survey->width && ftell(out) < 400; i++) {
		const struct slice name = survey->columns[i].name;

		if (table && table->roles[i] != ROLE_ENTRY && table->roles[i] != ROLE_LAST)
			continue;
		fprintf(out, "%s%u", separator, i + 1);
		if (!slice_empty(name))
			fprintf(out, " \"%.*s\"", (int)MIN(slice_length(name), 40), name.at);
		separator = ", ";
	}
	fclose(out);
	return text;
}

int survey_find(const struct survey *survey, struct slice choice)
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
