// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/table.h"

#include <stdio.h>
#include <sys/param.h>

#define PREVIEW_ROWS 2000
#define TITLES_MAX 50

bool table_lacks_first_cells(struct slice sample)
{
	bool found = false;

	for (uint32_t titles = 0; !slice_empty(sample);) {
		const struct slice line = trim_spaces(take_line(&sample));

		if (is_comment(line))
			found = found || may_lack_first_cell(line);
		else if (!is_prose(line) || cells_delimiter(line) || ++titles > TITLES_MAX)
			return false;
	}
	return found;
}

bool table_skips(const struct table *table, struct slice line)
{
	line = trim_spaces(line);
	if (slice_peek(line) != ';' || table->delimiter != ';')
		return is_comment(line);
	if (table->entry_count && table->columns[0].role != ROLE_ENTRY &&
	    slice_find((struct slice){ line.at + 1, line.end }, ';'))
		return false;
	return !lacks_first_cell(line, ';', table->width);
}

static bool mostly(const struct column_preview *column, uint32_t count)
{
	return count * 2 > column->filled;
}

static bool holds_addresses(const struct preview *preview, uint32_t index)
{
	const struct column_preview *column = &preview->columns[index];

	return mostly(column, column->addresses) &&
	       !((index || column->named == ROLE_LENGTH) && mostly(column, column->masks));
}

static void refuse_column(struct reader *reader, const struct preview *preview, struct slice name)
{
	AUTO_FREE char *all = NULL;

	for (uint32_t i = 0; i < preview->width; i++)
		preview_describe(preview, i, &all);
	reader_refuse(reader, 0, "it has no column \"%.*s\"; its columns are %s", SLICE_ARGS(name),
		      all ?: "none");
}

/* @extent is the column that has its @role, or -1. Past the limit, it is only counted. */
static void add_entry_column(struct table *table, uint32_t column, int extent, enum role role,
			     bool by_content)
{
	if (table->columns[column].role == ROLE_ENTRY || table->entry_count++ >= ROW_ENTRIES_MAX)
		return;
	table->entries[table->entry_count - 1] =
		(struct entry_column){ column, extent, by_content };
	if (extent >= 0)
		table->columns[extent] = (struct column){ .role = role, .chosen = true };
	table->columns[column].role = ROLE_ENTRY;
}

/* The other end of the range of which the name of column @index makes it one end; or -1. */
static int find_other_end(const struct preview *preview, const struct table *table, uint32_t index)
{
	const enum role role = preview->columns[index].named;
	const uint32_t width = preview->width;

	for (uint32_t step = 1; step < width && (role == ROLE_FIRST || role == ROLE_LAST); step++) {
		const uint32_t other =
			(role == ROLE_FIRST ? index + step : index + width - step) % width;

		if (preview->columns[other].named ==
			    (role == ROLE_FIRST ? ROLE_LAST : ROLE_FIRST) &&
		    (table->integers || holds_addresses(preview, other)))
			return (int)other;
	}
	return -1;
}

/* Whether the column after @index holds the ends of its ranges, where no name rules that out. */
static enum fit fit_ends(const struct preview *preview, int index)
{
	const struct column_preview *next = &preview->columns[index + 1];

	if (index < 0 || index + 1U >= preview->width)
		return FIT_NONE;
	return preview->integers || ((next->named == ROLE_UNNAMED || next->named == ROLE_LAST) &&
				     holds_addresses(preview, index + 1)) ?
		       preview_fit_ends(preview, index) :
		       FIT_NONE;
}

static bool has_lengths(const struct preview *preview, uint32_t index)
{
	return !preview->integers && index + 1 < preview->width &&
	       preview->columns[index + 1].named == ROLE_UNNAMED &&
	       preview_has_lengths(preview, index);
}

/* A column stands for the networks that it is a part of, by its name or by all its rows. */
static void take_column(const struct preview *preview, struct table *table, int index)
{
	const int other = find_other_end(preview, table, index);

	if (other >= 0 && preview->columns[index].named == ROLE_LAST)
		add_entry_column(table, other, index, ROLE_LAST, false);
	else if (other >= 0)
		add_entry_column(table, index, other, ROLE_LAST, false);
	else if (fit_ends(preview, index) == FIT_CERTAIN)
		add_entry_column(table, index, index + 1, ROLE_LAST, true);
	else if (has_lengths(preview, index))
		add_entry_column(table, index, index + 1, ROLE_LENGTH, true);
	else if (fit_ends(preview, index - 1) == FIT_CERTAIN)
		add_entry_column(table, index - 1, index, ROLE_LAST, true);
	else
		add_entry_column(table, index, -1, ROLE_NONE, false);
}

static bool choose_pair(const struct preview *preview, struct table *table, struct slice choice)
{
	for (const char *sign = choice.at; sign < choice.end; sign++) {
		const enum role role = role_after_sign(*sign);
		const int first =
			role ? preview_find(preview, (struct slice){ choice.at, sign }) : -1;
		const int second =
			first >= 0 ? preview_find(preview, (struct slice){ sign + 1, choice.end }) :
				     -1;

		if (second >= 0 && (second != first || role == ROLE_LAST)) {
			add_entry_column(table, first, second, role, false);
			return true;
		}
	}
	return false;
}

static void choose_columns(struct reader *reader, const struct preview *preview,
			   struct table *table)
{
	struct slice rest = slice_of(reader->options->column), choice;

	while (take_item(&rest, ',', &choice)) {
		const int column = preview_find(preview, choice);

		if (column >= 0)
			take_column(preview, table, column);
		else if (!choose_pair(preview, table, choice))
			refuse_column(reader, preview, choice);
	}
	/* One column alone may be half of each range. */
	if (table->entry_count != 1 || table->entries->extent >= 0)
		return;
	for (int chosen = (int)table->entries->column, first = chosen - 1; first <= chosen; first++)
		if (fit_ends(preview, first))
			reader_refuse(
				reader, 0,
				"ambiguous: columns %d and %d may be the ends of ranges; read ranges with --column %d-%d, or single addresses with --column %d-%d",
				first + 1, first + 2, first + 1, first + 2, chosen + 1, chosen + 1);
}

/* A column counts if most of what it holds is addresses, and its name is not a description's. */
static void find_columns(struct reader *reader, const struct preview *preview, struct table *table)
{
	AUTO_FREE char *names = NULL;

	for (uint32_t i = 0; i < preview->width && !(table->integers && table->entry_count); i++) {
		if (table->columns[i].role || label_describes(preview->columns[i].name))
			continue;
		if (table->integers ? find_other_end(preview, table, i) >= 0 ||
					      fit_ends(preview, (int)i) == FIT_CERTAIN :
				      holds_addresses(preview, i))
			take_column(preview, table, (int)i);
	}
	for (uint32_t i = 0; i < preview->width; i++)
		if (!table->entry_count || table->columns[i].role == ROLE_ENTRY ||
		    table->columns[i].role == ROLE_LAST)
			preview_describe(preview, i, &names);
	if (table->entry_count > 1)
		reader_refuse(
			reader, 0,
			"ambiguous: columns %s all hold addresses; choose with --column NAME or NUMBER, with --column A,B,C if all are entries, or with --column FIRST-LAST if they are the ends of a range",
			names);
	if (table->entry_count)
		return;
	if (table->integers && preview->too_wide)
		reader_refuse(reader, 0,
			      "none of its first %d columns holds addresses; cut it down",
			      CELLS_MAX);
	else if (table->integers && (preview->row_count || reader->selection.count))
		reader_refuse(
			reader, 0,
			"none of its columns holds addresses; if two are the ends of ranges as whole numbers, choose them with --column FIRST-LAST");
	else if (label_describes(preview->columns[preview->fullest].name))
		reader_refuse(
			reader, 0,
			"only a column of descriptions holds addresses; choose one of %s with --column",
			names);
	add_entry_column(table, preview->fullest, -1, ROLE_NONE, false);
}

/* Without a name, a column of two letters is the country, unless it is DB-IP's continent. */
static bool is_country_column(const struct preview *preview, uint32_t index)
{
	const struct column_preview *column = &preview->columns[index], *next = column + 1;

	if (column->named != ROLE_UNNAMED)
		return column->named == ROLE_COUNTRY && (column->countries || !column->filled);
	return mostly(column, column->countries) && !column->actions &&
	       !(column->continents == column->countries && index + 1 < preview->width &&
		 mostly(next, next->countries));
}

/* Without a name, bare numbers are ASes only after a network's two columns, or first among bars. */
static bool is_asn_column(const struct preview *preview, const struct table *table, uint32_t index)
{
	const struct column_preview *column = &preview->columns[index];
	const int extent = table->entries[0].extent;

	if (column->named != ROLE_UNNAMED || mostly(column, column->asns))
		return column->named == ROLE_ASN || mostly(column, column->asns);
	for (uint32_t i = 0; i < preview->width; i++) {
		const struct column_preview *other = &preview->columns[i];

		if (!table->columns[i].role && mostly(other, other->numbers) != (i == index))
			return false;
	}
	return (extent > (int)table->entries[0].column && (int)index > extent) ||
	       (!index && table->delimiter == '|');
}

/* The column of ROLE_COUNTRY or ROLE_ASN; or -1 if there is none, or two without a name. */
static int find_place_column(const struct preview *preview, const struct table *table,
			     enum role role)
{
	int found = -1, count = 0;

	for (uint32_t i = 0; i < preview->width; i++) {
		if (table->columns[i].role ||
		    !(role == ROLE_ASN ? is_asn_column(preview, table, i) :
					 is_country_column(preview, i)))
			continue;
		if (preview->columns[i].named == role)
			return (int)i;
		found = (int)i;
		count++;
	}
	return count == 1 ? found : -1;
}

static void assign_conditions(struct reader *reader, const struct preview *preview,
			      struct table *table, int country, int asn)
{
	reader->selection.seen = reader->selection.all;
	reader->selection.decimal_commas = table->delimiter == ';';
	for (uint32_t i = 0; i < reader->selection.count; i++) {
		const struct condition *condition = &reader->selection.conditions[i];
		const bool by_asn = condition->role == ROLE_ASN;
		int column = by_asn ? asn : country;

		if (!condition->role)
			column = preview_find(preview, condition->name);
		if (column < 0 && condition->role)
			reader_refuse(
				reader, 0,
				"it has no column of %s, or several that could be; choose with --where COLUMN=VALUE",
				by_asn ? "AS numbers" : "two-letter countries");
		if (column < 0)
			refuse_column(reader, preview, condition->name);
		table->tested[i] = MAX(column, 0);
		table->tested_columns = MAX(table->tested_columns, table->tested[i] + 1U);
	}
}

/* The role of a column that is no part of an entry, and not the one of the country or the AS. */
static enum role other_role(const struct table *table, enum role named)
{
	const bool has_networks = table->entries[0].extent >= 0;

	if (named <= ROLE_LAST || named == ROLE_COUNTRY || named == ROLE_ASN)
		return ROLE_NONE;
	if (has_networks && named <= ROLE_UNNAMED)
		return named == ROLE_UNNAMED ? ROLE_STATUS : ROLE_NONE;
	return named;
}

/* Gives every column its role, once those of the entries have theirs. */
static void assign_roles(struct reader *reader, const struct preview *preview, struct table *table,
			 int country, int asn)
{
	if (table->entry_count > ROW_ENTRIES_MAX)
		reader_refuse(reader, 0, "over the limit of %d columns of entries",
			      ROW_ENTRIES_MAX);
	assign_conditions(reader, preview, table, country, asn);
	/* A later row may be wider than any that was previewed. */
	for (uint32_t i = 0; i < CELLS_MAX; i++) {
		struct column *column = &table->columns[i];
		enum role role = other_role(table, preview->columns[i].named);
		uint32_t conditions = 0;

		snprintf(column->name, sizeof(column->name), "%u", i + 1);
		column->entry_name = table->columns[table->entries[0].column].name;
		for (uint32_t test = 0; test < reader->selection.count; test++)
			conditions |= (uint32_t)(table->tested[test] == i) << test;
		if ((int)i == country || (int)i == asn)
			role = (int)i == asn ? ROLE_ASN : ROLE_COUNTRY;
		if (column->role)
			continue;
		column_set_role(column, reader, preview->columns[i].name, role, conditions);
		reader->has_action_column |= column->chosen && i < preview->width;
		if (column->role || column_is_watched(column))
			table->others[table->other_count++] = i;
	}
}

char table_plain_delimiter(struct slice sample)
{
	return cells_elect_delimiter(sample) == '\t' ? '\t' : ' ';
}

static bool has_later_columns(struct slice sample)
{
	struct slice line;

	for (uint32_t row = 0; row < PREVIEW_KEPT_ROWS && sample_next(&sample, &line); row++) {
		take_word(&line);
		if (!is_comment(line))
			return true;
	}
	return false;
}

enum later_columns table_later_columns(const struct reader *reader)
{
	const char *const choice = reader->options->column;
	const char *const action = reader->options->action_column;
	const struct slice sample = reader->source.unread;
	AUTO_FREE struct preview *preview = NULL;
	enum later_columns later = LATER_HARMLESS;

	if (!has_later_columns(sample))
		return LATER_UNNAMED;
	preview = must_calloc(1, sizeof(*preview));
	preview->delimiter = table_plain_delimiter(sample);
	preview_take(preview, sample, PREVIEW_KEPT_ROWS);
	/* A name in --column may be meant for another file. */
	if ((!choice || is_digit(*choice) || preview->has_names) &&
	    (strpbrk(choice ?: "", "/+") || has_lengths(preview, preview->fullest)))
		return LATER_QUALIFY;
	if (!preview->has_names)
		return LATER_UNNAMED;
	if (action && strcmp(action, "none") != 0)
		return LATER_QUALIFY;
	for (uint32_t i = 0; i < preview->width; i++) {
		const enum role role = preview->columns[i].named;
		const bool only_actions = preview->columns[i].actions > 1 &&
					  preview->columns[i].actions == preview->columns[i].filled;

		if (role == ROLE_UNNAMED)
			later = LATER_UNNAMED;
		else if (i != preview->fullest && (role_qualifies(role) || only_actions))
			return LATER_QUALIFY;
	}
	return later;
}

void table_lay_out(struct reader *reader, struct table *table, char delimiter)
{
	const struct slice sample = reader->source.unread;
	AUTO_FREE struct preview *preview = must_calloc(1, sizeof(*preview));

	preview->lacks_first_cells = table_lacks_first_cells(sample);
	table->delimiter = preview->delimiter = preview->lacks_first_cells ? ';' : delimiter;
	preview_take(preview, sample, PREVIEW_ROWS);
	if (preview->lacks_first_cells && !reader->options->column && !preview->names_entries) {
		/* Nothing sets such a table apart from a list that is all comments. */
		if (!reader->options->force)
			reader_refuse(
				reader, 0,
				"ambiguous: every address is on a line that starts with ;. If those are rows with an empty first cell, choose a column with --column NUMBER; if they are comments, start them with #, or pass --force to take the list as empty");
		return;
	}
	preview->width = MAX(preview->width, 1);
	table->width = preview->first_width;
	if (preview->header.at)
		table->header = must(strndup(preview->header.at, slice_length(preview->header)));
	table->integers = preview->integers;
	if (reader->options->column)
		choose_columns(reader, preview, table);
	else
		find_columns(reader, preview, table);
	table->integers &= table->entries[0].extent >= 0;
	assign_roles(reader, preview, table, find_place_column(preview, table, ROLE_COUNTRY),
		     find_place_column(preview, table, ROLE_ASN));
}

void table_lay_out_registry(struct reader *reader, struct table *table)
{
	static const char *const names[] = { "registry", "cc",	 "type",   "start",
					     "value",	 "date", "status", "holder" };
	AUTO_FREE struct preview *preview = must_calloc(1, sizeof(*preview));

	for (; preview->width < ARRAY_SIZE(names); preview->width++)
		preview->columns[preview->width].name = slice_of(names[preview->width]);
	table->delimiter = '|';
	table->registry = true;
	add_entry_column(table, 3, 4, ROLE_COUNT, false);
	if (reader->options->asn)
		reader_refuse(
			reader, 0,
			"a registry's file does not say which AS announces an address; use a table such as iptoasn's");
	assign_roles(reader, preview, table, 1, -1);
}
