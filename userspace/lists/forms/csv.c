// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tables, with commas, semicolons, tabs or bars between their cells. */
#include <stdlib.h>

#include "lists/forms/forms.h"
#include "lists/forms/table.h"
#include "lists/numbers.h"

struct row {
	struct slice line;
	struct slice cells[TABLE_COLUMNS_MAX];
	uint32_t width; /* of @cells */
	bool raw;	/* they still have their quotes and spaces */
	struct scanned entries[ROW_ENTRIES_MAX];
	uint32_t count;
	struct facts facts;
	struct slice comment;
};

static inline struct slice cell_of(const struct row *row, uint32_t column)
{
	struct slice cell;

	if (column >= row->width)
		return (struct slice){ row->line.end, row->line.end };
	cell = row->cells[column];
	if (row->raw && take(&cell, "\""))
		cell.end = block_find(cell, '"', '"');
	return trim_spaces(cell);
}

static void refuse_misfit(struct reader *reader, const struct table *table,
			  const struct entry_column *place)
{
	const struct column *extent = &table->columns[place->extent];

	reader_refuse(
		reader, reader->line,
		"ambiguous: column %s makes networks of other rows, but not of this one; read networks with --column %s%c%s, or single addresses with --column %s-%s",
		extent->name, extent->entry_name, extent->role == ROLE_LAST ? '-' : '/',
		extent->name, extent->entry_name, extent->entry_name);
}

static const char *read_extent(struct reader *reader, struct table *table, struct row *row,
			       const struct entry_column *place, struct scanned *entry)
{
	struct column *extent = &table->columns[place->extent];
	const struct slice cell = cell_of(row, place->extent);
	struct scanned last;
	const char *error;
	uint32_t length;

	if (table->registry)
		extent->role = entry->entry.family == BW_IPV4 ? ROLE_COUNT : ROLE_LENGTH;
	if (place->by_content && extent->role == ROLE_LENGTH &&
	    (!size_parse(cell, &length) || length_fit(&entry->entry, length) < 0))
		refuse_misfit(reader, table, place);
	if (slice_empty(cell))
		return extent->role == ROLE_LAST || table->registry ? "the range has no end" : NULL;
	error = column_read(extent, reader, cell, entry, &row->facts);
	if (error && place->by_content && !field_scan(&last, cell, table->integers))
		refuse_misfit(reader, table, place);
	return error;
}

static const char *read_cells(struct reader *reader, struct table *table, struct row *row)
{
	const char *error = NULL;

	row->count = 0;
	row->facts = (struct facts){ 0 };
	row->comment = (struct slice){ 0 };
	for (uint32_t i = 0; i < table->entry_count && !error; i++) {
		const struct entry_column *place = &table->entries[i];
		struct slice cell = cell_of(row, place->column);
		struct scanned *entry = &row->entries[row->count];

		if (slice_empty(cell))
			continue;
		row->count++;
		if (take(&cell, "!"))
			row->facts.action = ACTION_EXCEPT;
		error = field_scan(entry, cell, table->integers);
		if (!error && place->extent >= 0)
			error = read_extent(reader, table, row, place, entry);
	}
	if (!row->count)
		return scan_not_an_address;
	for (uint32_t i = 0; i < table->other_count && table->others[i] < row->width && !error;
	     i++) {
		struct column *column = &table->columns[table->others[i]];
		struct slice cell;

		if (!column->role && !column_is_watched(column))
			continue;
		cell = cell_of(row, table->others[i]);
		reader->has_action_column |= column->chosen;
		if (slice_empty(cell))
			continue;
		if (!column->role)
			column_watch(column, reader, cell);
		else if (column->role == ROLE_COMMENT)
			row->comment = cell;
		else
			error = column_read(column, reader, cell, row->entries, &row->facts);
	}
	return error;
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
	const enum role role = table->columns[row->width - 1].role;

	return row->cells[row->width - 1].end == reader->source.unread.end && table->header &&
	       row->width < table->width && role >= ROLE_ENTRY && role <= ROLE_COUNT &&
	       is_digit(row->line.end[-1]);
}

/* A name before the address may hold the delimiter, with no quotes around it. */
static bool realign(const struct table *table, struct row *row)
{
	struct cells cells = { .rest = row->line, .delimiter = table->delimiter };
	const uint32_t width = cells_split(&cells, row->cells, TABLE_COLUMNS_MAX);
	const uint32_t column = table->entries[0].column;

	row->raw = false;
	if (!column || column >= table->width || width <= table->width ||
	    table->tested_columns > column)
		return false;
	memmove(&row->cells[column], &row->cells[column + width - table->width],
		(table->width - column) * sizeof(*row->cells));
	row->width = table->width;
	return !slice_empty(row->cells[column - 1]);
}

static void add_row(struct reader *reader, struct table *table, struct row *row)
{
	const char *error = is_cut_in_entry(reader, table, row) ? "the file ends inside this row" :
								  read_cells(reader, table, row);

	if (error == scan_not_an_address && !table->registry && realign(table, row))
		error = read_cells(reader, table, row);
	if (error && ((table->header && slice_is(row->line, table->header)) ||
		      is_blank_row(table, row->line)))
		return;
	if (error)
		reader_skip_line(reader, trim_spaces(row->line), error);
	for (uint32_t i = 0; !error && i < row->count; i++)
		selection_add(reader, &row->entries[i], &row->facts, row->comment);
}

static inline bool is_chosen_row(struct reader *reader, const struct table *table,
				 const struct row *row)
{
	for (uint32_t i = reader->selection.count; i--;)
		if (selection_test(reader, 1U << i, cell_of(row, table->tested[i])) ==
		    (reader->selection.negated & 1U << i))
			return false;
	return true;
}

/* As in "apnic|CN|ipv4|192.0.2.0|256|20110414|allocated", among a header and rows of AS numbers. */
static bool is_other_registry_row(struct reader *reader, const struct row *row)
{
	if (row->width < 4)
		return false;
	if (is_digit(slice_peek(cell_of(row, 2))) || slice_is(cell_of(row, 3), "*")) {
		selection_require(reader, "a registry's whole delegation file");
		return true;
	}
	return slice_is(cell_of(row, 2), "asn");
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

/* Takes the next line that is a row, however it is quoted. */
static bool take_any_row(struct reader *reader, const struct table *table, struct row *row)
{
	struct cells cells;

	do {
		if (!reader_next_raw(reader, &row->line))
			return false;
	} while (!table->entry_count || table_skips(table, row->line));
	row->raw = false;
	cells = (struct cells){ .rest = row->line, .delimiter = table->delimiter };
	row->width = cells_split(&cells, row->cells, TABLE_COLUMNS_MAX);
	if (!ends_in_quotes(&cells))
		return true;
	if (!join_row(reader, &cells, &row->line))
		return false;
	cells = (struct cells){ .rest = row->line, .delimiter = table->delimiter };
	row->width = cells_split(&cells, row->cells, TABLE_COLUMNS_MAX);
	return true;
}

/* Nearly every row is whole in the window, simply quoted, and starts as no comment does. */
static inline bool take_simple_row(struct reader *reader, const struct table *table,
				   struct row *row)
{
	struct slice *unread = &reader->source.unread;

	row->line.at = unread->at;
	if (table->delimiter == ' ' || reader->refused ||
	    !(is_digit(*unread->at) || is_letter(*unread->at) || *unread->at == '"') ||
	    !table->entry_count)
		return false;
	row->width = cells_take_line(unread, table->delimiter, row->cells, TABLE_COLUMNS_MAX);
	if (!row->width)
		return false;
	row->line.end = unread->at - (unread->at[-2] == '\r' ? 2 : 1);
	row->raw = true;
	reader->line++;
	return true;
}

static void read_rows(struct reader *reader, struct table *table)
{
	struct row row;

	while (take_simple_row(reader, table, &row) || take_any_row(reader, table, &row)) {
		const bool is_row = !table->registry || !is_other_registry_row(reader, &row);

		/* A short row may be a bad line, or the start of an error page. */
		if (is_row &&
		    (is_chosen_row(reader, table, &row) ||
		     (row.width < table->tested_columns && read_cells(reader, table, &row))))
			add_row(reader, table, &row);
		else
			reader->good_lines += is_row;
		reader->line += reader->joined_lines;
		reader->joined_lines = 0;
	}
	for (uint32_t i = 0; i < table->other_count; i++)
		column_judge(&table->columns[table->others[i]], reader);
	free(table->header);
}

static bool names_address_column(struct slice line)
{
	struct cells cells = { .rest = line, .delimiter = slice_find(line, ';') ? ';' : ',' };
	bool found = false;
	struct slice cell;

	while (cells_take(&cells, &cell))
		found |= label_is_address(cell);
	return found && cells.next > 1;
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
	struct table table = { 0 };

	if (reader->source.ended && is_only_a_header(sample) && !table_lacks_first_cells(sample))
		return;
	table_lay_out(reader, &table, cells_elect_delimiter(sample));
	read_rows(reader, &table);
}

static void read_columns(struct reader *reader)
{
	struct table table = { 0 };

	table_lay_out(reader, &table, table_plain_delimiter(reader->source.unread));
	read_rows(reader, &table);
}

static void read_registry(struct reader *reader)
{
	struct table table = { 0 };

	table_lay_out_registry(reader, &table);
	read_rows(reader, &table);
}

static enum vote vote_csv(struct slice line)
{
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
