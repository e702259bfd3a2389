// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tables, with commas, semicolons, tabs or bars between their cells. */
#include <stdlib.h>

#include "lists/forms/forms.h"
#include "lists/forms/table.h"

#define ROW_ENTRIES_MAX 8

struct row {
	struct slice line;
	struct slice cells[TABLE_COLUMNS_MAX];
	uint32_t width; /* of @cells */
	struct scanned entries[ROW_ENTRIES_MAX];
	uint32_t count;
	struct facts facts;
	struct slice comment;
};

static const char *read_entry(const struct table *table, struct row *row, uint32_t column)
{
	const uint32_t end = table->ends[column];
	struct slice cell = row->cells[column];
	struct scanned *entry = &row->entries[row->count];
	const char *error;

	if (row->count++ == ROW_ENTRIES_MAX)
		return "too many columns are chosen";
	if (take(&cell, "!"))
		row->facts.verdict = VERDICT_EXCEPT;
	error = field_scan(entry, cell, table->integers);
	if (error || !end)
		return error;
	return end > row->width || slice_empty(row->cells[end - 1]) ?
		       "the range has no end" :
		       field_extend(entry, ROLE_LAST, row->cells[end - 1]);
}

static const char *read_cells(const struct table *table, struct row *row)
{
	const char *error = NULL;
	struct slice size = { 0 };
	enum role size_role = ROLE_NONE;

	row->count = 0;
	row->facts = (struct facts){ 0 };
	row->comment = size;
	for (uint32_t i = 0; i < row->width && !error; i++) {
		const enum role role = table->roles[i];

		if (!role || slice_empty(row->cells[i]))
			continue;
		if (role == ROLE_ENTRY) {
			error = read_entry(table, row, i);
		} else if (role == ROLE_COMMENT) {
			row->comment = row->cells[i];
		} else if (role >= ROLE_LENGTH && role <= ROLE_SIZE) {
			size = row->cells[i];
			size_role = role;
		} else {
			facts_note(&row->facts, role, row->cells[i]);
		}
	}
	if (error || !row->count)
		return error ?: scan_not_an_address;
	if (size_role == ROLE_SIZE)
		size_role = row->entries[0].entry.family == BW_IPV4 ? ROLE_COUNT : ROLE_LENGTH;
	else if (table->registry)
		return "the row has no size";
	return size_role ? field_extend(&row->entries[0], size_role, size) : NULL;
}

static bool is_blank_row(const struct table *table, struct slice line)
{
	struct cells cells = { .rest = line, .delimiter = table->delimiter };
	struct slice cell;

	while (cells_take(&cells, &cell))
		if (!slice_empty(cell))
			return false;
	return true;
}

/* The last line stops in its entry, short of the header's width and with no line end. */
static bool is_cut_in_entry(const struct reader *reader, const struct table *table,
			    const struct row *row)
{
	const enum role role = table->roles[row->width - 1];

	return row->cells[row->width - 1].end == reader->source.unread.end && table->header &&
	       row->width < table->width && role >= ROLE_ENTRY && role <= ROLE_COUNT &&
	       is_digit(row->line.end[-1]);
}

/* A name before the address may hold the delimiter, with no quotes around it. */
static bool realign(const struct table *table, struct row *row)
{
	struct cells cells = { .rest = row->line, .delimiter = table->delimiter };
	const uint8_t *entry = memchr(table->roles, ROLE_ENTRY, table->used_columns);
	const uint32_t width = cells_split(&cells, row->cells, TABLE_COLUMNS_MAX);
	const uint32_t column = entry ? entry - table->roles : 0;

	if (!column || width <= table->width || table->width < table->used_columns ||
	    table->tested_columns > column)
		return false;
	memmove(&row->cells[column], &row->cells[column + width - table->width],
		(table->width - column) * sizeof(*row->cells));
	return !slice_empty(row->cells[column - 1]);
}

static void add_row(struct reader *reader, const struct table *table, struct row *row)
{
	const char *error = is_cut_in_entry(reader, table, row) ? "the file ends inside this row" :
								  read_cells(table, row);

	if (error == scan_not_an_address && !table->registry && realign(table, row))
		error = read_cells(table, row);
	if (error && ((table->header && slice_is(row->line, table->header)) ||
		      is_blank_row(table, row->line)))
		return;
	if (error == scan_not_an_address)
		reader_skip_other(reader, trim_spaces(row->line));
	else if (error)
		reader_skip(reader, row->line, error);
	for (uint32_t i = 0; !error && i < row->count; i++)
		selection_add(reader, &row->entries[i], &row->facts, row->comment);
}

static bool is_chosen_row(struct selection *selection, const struct table *table,
			  const struct row *row)
{
	for (uint32_t i = 0; i < selection->count; i++)
		if (!selection_test(selection, 1U << i,
				    table->tested[i] < row->width ? row->cells[table->tested[i]] :
								    slice_of("")))
			return false;
	return true;
}

/* As in "apnic|CN|ipv4|192.0.2.0|256|20110414|allocated", among a header and rows of AS numbers. */
static bool is_other_registry_row(struct reader *reader, const struct row *row)
{
	if (row->width < 4)
		return false;
	if (is_digit(slice_peek(row->cells[2])) || slice_is(row->cells[3], "*")) {
		selection_require(reader, "a registry's whole delegation file");
		return true;
	}
	return slice_is(row->cells[2], "asn");
}

static bool ends_in_quotes(struct cells *cells)
{
	struct slice cell;

	if (block_find(cells->rest, '"', '"') < cells->rest.end)
		while (cells_take(cells, &cell))
			;
	return cells->in_quotes;
}

/* Makes one line of a row whose quoted cell goes on. The reader's line stays at its start. */
static bool join_row(struct reader *reader, struct cells *cells, struct slice *line)
{
	const uint32_t first = reader->line;

	reader->joined.count = 0;
	for (;;) {
		*(char *)mempcpy(vec_extend(&reader->joined, slice_length(*line) + 1, 1), line->at,
				 slice_length(*line)) = ' ';
		if (!cells->in_quotes)
			break;
		if (reader->joined.count > SOURCE_LINE_BYTES_MAX ||
		    !reader_next_raw(reader, line)) {
			reader_refuse(
				reader, first,
				"a quote is never closed, so the CSV file is cut off or damaged; download it again");
			return false;
		}
		cells_start_line(cells, *line);
		ends_in_quotes(cells);
	}
	*line = reader_end_join(reader, first);
	return true;
}

static void read_row(struct reader *reader, const struct table *table, struct row *row)
{
	struct cells cells = { .rest = row->line, .delimiter = table->delimiter };

	row->width = cells_split(&cells, row->cells, table->used_columns);
	if (ends_in_quotes(&cells)) {
		if (!join_row(reader, &cells, &row->line))
			return;
		cells = (struct cells){ .rest = row->line, .delimiter = table->delimiter };
		row->width = cells_split(&cells, row->cells, table->used_columns);
	}
	if (table->registry && is_other_registry_row(reader, row))
		return;
	/* A short row may be a bad line, or the start of an error page. */
	if (is_chosen_row(&reader->selection, table, row) ||
	    (row->width < table->tested_columns && read_cells(table, row)))
		add_row(reader, table, row);
	else
		reader->good_lines++;
}

/* Rows that fail the last condition: nearly all of a table of the world. */
static void pass_unchosen_rows(struct reader *reader, const struct table *table)
{
	const uint32_t last = reader->selection.count - 1;
	struct slice rest = reader->source.unread, cell;

	while (cells_pick(&rest, table->delimiter, table->tested[last], &cell) &&
	       !selection_test(&reader->selection, 1U << last, cell)) {
		reader->source.unread = rest;
		reader->good_lines++;
		reader->line++;
	}
}

static void read_rows(struct reader *reader, struct table *table)
{
	struct row row;

	while (reader_next_raw(reader, &row.line)) {
		if (!table->used_columns || table_skips(table, row.line))
			continue;
		read_row(reader, table, &row);
		reader->line += reader->joined_lines;
		reader->joined_lines = 0;
		if (reader->selection.count && table->delimiter != ' ')
			pass_unchosen_rows(reader, table);
	}
	free(table->header);
}

static bool has_label(struct slice line, char delimiter, bool (*matches)(struct slice label))
{
	struct cells cells = { .rest = line, .delimiter = delimiter };
	bool found = false;
	struct slice cell;

	while (cells_take(&cells, &cell))
		found |= matches(cell);
	return found && cells.next > 1;
}

static bool names_address_column(struct slice line)
{
	return has_label(line, slice_find(line, ';') ? ';' : ',', label_is_address);
}

/* A feed with nothing to report. */
static bool is_only_a_header(struct slice file)
{
	struct slice line;

	return sample_next(&file, &line) && names_address_column(line) && !cells_delimiter(line) &&
	       !sample_next(&file, &line);
}

static void read_csv(struct reader *reader)
{
	const struct slice sample = reader->source.unread;
	struct table table;

	if (reader->source.ended && is_only_a_header(sample) && !table_lacks_first_cells(sample))
		return;
	table_survey(reader, &table, cells_elect_delimiter(sample));
	read_rows(reader, &table);
}

static void read_columns(struct reader *reader)
{
	struct table table;

	table_survey(reader, &table, table_plain_delimiter(reader->source.unread));
	read_rows(reader, &table);
}

static void read_registry(struct reader *reader)
{
	struct table table;

	table_lay_out_registry(reader, &table);
	read_rows(reader, &table);
}

static bool label_qualifies(struct slice label)
{
	return role_of(label) == ROLE_ACTION || role_of(label) == ROLE_LENGTH;
}

static enum vote vote_csv(struct slice line)
{
	/* The rows under such a header would pass for a plain list with trailing columns. */
	if (has_label(line, '\t', label_is_address) && has_label(line, '\t', label_qualifies) &&
	    !cells_delimiter(line))
		return VOTE_CERTAIN;
	return cells_delimiter(line) || names_address_column(line);
}

static enum vote vote_registry(struct slice line)
{
	struct cells cells = { .rest = line, .delimiter = '|' };
	struct slice all[6];

	if (cells_split(&cells, all, ARRAY_SIZE(all)) < ARRAY_SIZE(all) || slice_length(all[1]) > 2)
		return VOTE_NO;
	return slice_is(all[2], "ipv4") || slice_is(all[2], "ipv6") || slice_is(all[2], "asn") ?
		       VOTE_CERTAIN :
		       VOTE_NO;
}

const struct form form_csv = {
	.name = "CSV", .vote = vote_csv, .read = read_csv, .has_rows = true
};
const struct form form_columns = { .name = "CSV", .read = read_columns, .has_rows = true };
const struct form form_registry = {
	.name = "registry", .vote = vote_registry, .read = read_registry, .has_rows = true
};
