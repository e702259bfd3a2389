// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/table.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lists/forms/survey.h"

#define SURVEY_ROWS 2000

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
	if (table->used_columns > 1 && table->roles[0] != ROLE_ENTRY &&
	    slice_find((struct slice){ line.at + 1, line.end }, ';'))
		return false;
	return !is_row_without_first_cell(table, line);
}

static bool mostly(const struct column *column, uint32_t count)
{
	return count * 2 > column->filled;
}

static bool may_bound_range(const struct table *table, const struct column *column)
{
	return !mostly(column, column->lengths) &&
	       (table->integers || mostly(column, column->addresses));
}

/* The column with the ends of the ranges that start in column @index, or -1. */
static int find_range_end(const struct survey *survey, const struct table *table, uint32_t index)
{
	const struct column *first = &survey->columns[index], *next = first + 1;

	if (!table->integers && !mostly(first, first->addresses))
		return -1;
	for (uint32_t step = 1; first->named == ROLE_FIRST && step < survey->width; step++) {
		const uint32_t other = (index + step) % survey->width;

		if (survey->columns[other].named == ROLE_LAST &&
		    may_bound_range(table, &survey->columns[other]))
			return (int)other;
	}
	return index + 1 < survey->width && may_bound_range(table, next) &&
			       (slice_empty(next->name) || next->named == ROLE_LAST ||
				table->integers) &&
			       survey_fits(survey, table, index, index + 1, ROLE_LAST) ?
		       (int)index + 1 :
		       -1;
}

static void take_range(struct table *table, uint32_t first, int last)
{
	table->roles[first] = ROLE_ENTRY;
	table->ends[first] = last + 1;
	if (last >= 0)
		table->roles[last] = ROLE_LAST;
}

/* One end of a range stands for the range. */
static void take_column(const struct survey *survey, struct table *table, uint32_t index)
{
	for (uint32_t first = 0; first < survey->width; first++) {
		if ((first + 1 == index || (survey->columns[first].named == ROLE_FIRST &&
					    survey->columns[index].named == ROLE_LAST)) &&
		    find_range_end(survey, table, first) == (int)index) {
			take_range(table, first, (int)index);
			return;
		}
	}
	take_range(table, index, find_range_end(survey, table, index));
}

static bool choose_range(const struct survey *survey, struct table *table, struct slice choice)
{
	for (const char *dash = choice.at; dash < choice.end; dash++) {
		const int first =
			*dash == '-' ? survey_find(survey, (struct slice){ choice.at, dash }) : -1;
		const int last =
			first >= 0 ? survey_find(survey, (struct slice){ dash + 1, choice.end }) :
				     -1;

		if (last >= 0 && last != first) {
			take_range(table, first, last);
			return true;
		}
	}
	return false;
}

static void choose_columns(struct reader *reader, const struct survey *survey, struct table *table)
{
	struct slice rest = slice_of(reader->options->column);

	do {
		const struct slice choice = slice_before(rest, ',');
		const int column = survey_find(survey, choice);

		if (column >= 0) {
			take_column(survey, table, column);
		} else if (!choose_range(survey, table, choice)) {
			AUTO_FREE char *all = survey_describe(survey, NULL);

			reader_refuse(reader, 0, "it has no column \"%.*s\"; its columns are %s",
				      SLICE_ARGS(choice), all);
		}
		rest.at = choice.end;
	} while (take(&rest, ","));
}

static uint32_t fullest_column(const struct survey *survey)
{
	uint32_t fullest = 0;

	for (uint32_t i = 1; i < survey->width; i++)
		if (survey->columns[i].addresses > survey->columns[fullest].addresses)
			fullest = i;
	return fullest;
}

static bool is_netmask_column(const struct column *column, uint32_t index)
{
	return (index || column->named == ROLE_LENGTH) && mostly(column, column->lengths);
}

/* A column counts if most of what it holds is addresses, and its name is not a description's. */
static void guess_columns(struct reader *reader, const struct survey *survey, struct table *table)
{
	const uint32_t fullest = fullest_column(survey);
	AUTO_FREE char *names = NULL;
	uint32_t found = 0;

	for (uint32_t i = 0; i < survey->width; i++) {
		const struct column *column = &survey->columns[i];

		if (table->roles[i] || label_describes(column->name))
			continue;
		if (table->integers ?
			    !found && find_range_end(survey, table, i) >= 0 :
			    mostly(column, column->addresses) && !is_netmask_column(column, i)) {
			take_column(survey, table, i);
			found++;
		}
	}
	if (table->integers && survey->too_wide)
		reader_refuse(reader, 0,
			      "none of its first %d columns holds addresses; cut it down",
			      TABLE_COLUMNS_MAX);
	if (!found && table->integers && reader->selection.count)
		reader_refuse(reader, 0,
			      "none of its columns holds addresses, or ranges in whole numbers");
	if (!found && !label_describes(survey->columns[fullest].name)) {
		table->roles[fullest] = ROLE_ENTRY;
		table->integers = false;
		return;
	}
	names = survey_describe(survey, found ? table : NULL);
	if (!found)
		reader_refuse(
			reader, 0,
			"only a column of descriptions holds addresses; choose one of %s with --column",
			names);
	else if (found > 1)
		reader_refuse(
			reader, 0,
			"ambiguous: columns %s all hold addresses; choose with --column NAME or NUMBER, with --column A,B,C if all are entries, or with --column FIRST-LAST if they are the ends of a range",
			names);
}

static int find_role(const struct table *table, enum role role)
{
	const uint8_t *found = memchr(table->roles, role, sizeof(table->roles));

	return found ? (int)(found - table->roles) : -1;
}

/* Whether a column has the size of each entry's network, by its name or by its values. */
static enum role size_role(const struct survey *survey, const struct table *table, uint32_t index)
{
	const struct column *column = &survey->columns[index];
	const int entry = find_role(table, ROLE_ENTRY);

	if (entry < 0 || find_role(table, ROLE_LAST) >= 0 || find_role(table, ROLE_LENGTH) >= 0 ||
	    find_role(table, ROLE_COUNT) >= 0)
		return ROLE_NONE;
	if (column->named == ROLE_LENGTH && mostly(column, column->lengths))
		return ROLE_LENGTH;
	if (column->named == ROLE_COUNT)
		return ROLE_COUNT;
	if (column->named > ROLE_SIZE)
		return ROLE_NONE;
	if (column->lengths && survey_fits(survey, table, entry, index, ROLE_LENGTH))
		return ROLE_LENGTH;
	return (column->named == ROLE_SIZE || (int)index == entry + 1) &&
			       survey_fits(survey, table, entry, index, ROLE_COUNT) ?
		       ROLE_COUNT :
		       ROLE_NONE;
}

/* Without a name, the first column of two letters is the country, unless it is DB-IP's continent.
 */
static bool is_country_column(const struct survey *survey, uint32_t index)
{
	const struct column *column = &survey->columns[index], *next = column + 1;

	if (!slice_empty(column->name))
		return column->named == ROLE_COUNTRY &&
		       (column->countries || column->unknowns == column->filled);
	return column->countries && mostly(column, column->countries + column->unknowns) &&
	       !(column->continents == column->countries && index + 1 < survey->width &&
		 mostly(next, next->countries));
}

/* Without a name, it is written as AS64496, or comes just after a size, or is asked for. */
static bool is_asn_column(const struct survey *survey, const struct table *table, uint32_t index)
{
	const struct column *column = &survey->columns[index];
	const enum role before = index ? table->roles[index - 1] : ROLE_NONE;

	if (column->named == ROLE_ASN || mostly(column, column->asns))
		return true;
	return slice_empty(column->name) && column->numbers > column->lengths &&
	       mostly(column, column->numbers + column->unknowns) &&
	       (before == ROLE_LAST || before == ROLE_LENGTH || table->wants_asn);
}

static enum role fact_role(const struct survey *survey, const struct table *table, uint32_t index)
{
	const struct column *column = &survey->columns[index];
	const enum role named = column->named;

	if (named == ROLE_ACTION || mostly(column, column->verdicts + column->oks))
		return ROLE_ACTION;
	if (named == ROLE_ALLOWS || named == ROLE_BLOCKS || named == ROLE_PLACE ||
	    named == ROLE_COMMENT)
		return named;
	if (find_role(table, ROLE_COUNTRY) < 0 && is_country_column(survey, index))
		return ROLE_COUNTRY;
	if (find_role(table, ROLE_ASN) < 0 && is_asn_column(survey, table, index))
		return ROLE_ASN;
	return column->verdicts && !label_describes(column->name) ? ROLE_VERDICT : ROLE_NONE;
}

static void assign_roles(const struct survey *survey, struct table *table)
{
	for (uint32_t i = 0; i < survey->width; i++)
		table->roles[i] = table->roles[i]		      ?:
					  size_role(survey, table, i) ?:
									fact_role(survey, table, i);
}

static void assign_conditions(struct reader *reader, const struct survey *survey,
			      struct table *table)
{
	for (uint32_t i = 0; i < reader->selection.count; i++) {
		const struct condition *condition = &reader->selection.conditions[i];
		const int column = condition->role ? find_role(table, condition->role) :
						     survey_find(survey, condition->name);
		AUTO_FREE char *all = survey_describe(survey, NULL);

		if (column >= 0)
			table->tested[i] = column;
		else if (condition->role)
			reader_refuse(
				reader, 0,
				"it has no column of %s; choose with --where COLUMN=VALUE from its columns, %s",
				condition->role == ROLE_ASN ? "AS numbers" : "two-letter countries",
				all);
		else
			reader_refuse(reader, 0, "it has no column \"%.*s\"; its columns are %s",
				      SLICE_ARGS(condition->name), all);
		if (column >= 0 && role_is_verdict(table->roles[column]) &&
		    selection_names_values(&reader->selection, 1U << i))
			table->roles[column] = ROLE_NONE;
		table->tested_columns = MAX(table->tested_columns, table->tested[i] + 1U);
	}
	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX; i++)
		if (table->roles[i] || i < table->tested_columns)
			table->used_columns = i + 1;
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

char table_plain_delimiter(struct slice sample)
{
	return cells_elect_delimiter(sample) == '\t' ? '\t' : ' ';
}

static bool columns_qualify_entries(struct slice sample)
{
	struct table table = { .delimiter = table_plain_delimiter(sample) };
	struct survey survey = { 0 };
	uint32_t entry;

	survey_rows(&survey, &table, sample, SURVEY_KEPT_ROWS);
	free(table.header);
	entry = fullest_column(&survey);
	table.roles[entry] = ROLE_ENTRY;
	assign_roles(&survey, &table);
	for (uint32_t i = 0; i < survey.width; i++) {
		const enum role role = table.roles[i];

		/* A plain list's reader knows a netmask, and a verdict in the next word. */
		if ((role == ROLE_LENGTH || role == ROLE_COUNT) && !survey.columns[i].addresses &&
		    survey.columns[i].filled * 2 > survey.row_count)
			return true;
		if (table.delimiter == '\t' && role_is_verdict(role) &&
		    (i > entry + 1 || role >= ROLE_ALLOWS))
			return true;
	}
	return false;
}

/* Most lists need no survey: a size says nothing of a prefix, and verdicts count only after tabs.
 */
bool table_qualifies_entries(struct slice sample)
{
	struct slice unread = sample, line;

	for (uint32_t row = 0; row < SURVEY_KEPT_ROWS && sample_next(&unread, &line); row++) {
		const struct slice word = { line.at, block_find(line, ' ', '\t') };

		if (word.end < line.end && (!slice_find(word, '/') || slice_find(line, '\t')))
			return columns_qualify_entries(sample);
	}
	return false;
}

void table_survey(struct reader *reader, struct table *table, char delimiter)
{
	const struct slice sample = reader->source.unread;
	struct survey survey = { .lacks_first_cells = table_lacks_first_cells(sample) };

	*table = (struct table){ .delimiter = delimiter, .wants_asn = reader->options->asn };
	if (survey.lacks_first_cells)
		table->delimiter = ';';
	survey_rows(&survey, table, sample, SURVEY_ROWS);
	table->integers = !survey.columns[fullest_column(&survey)].addresses;
	if (reader->options->column) {
		choose_columns(reader, &survey, table);
	} else if (survey.lacks_first_cells && !header_names_addresses(&survey)) {
		doubt_first_cells(reader);
		table->width = 0;
		return;
	} else {
		guess_columns(reader, &survey, table);
	}
	table->integers &= find_role(table, ROLE_LAST) >= 0;
	assign_roles(&survey, table);
	assign_conditions(reader, &survey, table);
}

void table_lay_out_registry(struct reader *reader, struct table *table)
{
	static const char *const names[] = { "registry", "cc",	 "type",   "start",
					     "value",	 "date", "status", "holder" };
	struct survey survey = { .width = ARRAY_SIZE(names) };

	*table = (struct table){
		.delimiter = '|',
		.roles = { [1] = ROLE_COUNTRY, [3] = ROLE_ENTRY, [4] = ROLE_SIZE },
		.registry = true,
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		survey.columns[i].name = slice_of(names[i]);
	if (reader->options->asn)
		reader_refuse(
			reader, 0,
			"a registry's file does not say which AS announces an address; use a table such as iptoasn's");
	assign_conditions(reader, &survey, table);
}
