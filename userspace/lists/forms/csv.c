// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tables, with commas, semicolons, tabs or bars between their cells. */
#include <stdlib.h>

#include "lists/forms/forms.h"
#include "lists/forms/table.h"
#include "lists/numbers.h"

struct row {
	struct cells cells;
	struct scanned entries[ROW_ENTRIES_MAX];
	uint32_t count;
	struct facts facts;
	struct slice comment;
};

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
	const struct slice cell = cell_at(&row->cells, place->extent);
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
		struct slice cell = cell_at(&row->cells, place->column);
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
	for (uint32_t i = 0;
	     i < table->other_count && table->others[i] < row->cells.count && !error; i++) {
		struct column *column = &table->columns[table->others[i]];
		struct slice cell;

		if (!column->role && !column_is_watched(column))
			continue;
		cell = cell_at(&row->cells, table->others[i]);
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

static bool is_blank_row(const struct cells *cells)
{
	for (uint32_t i = 0; i < cells->count; i++)
		if (!slice_empty(cell_at(cells, i)))
			return false;
	return true;
}

/* The last line stops in its entry, short of the header's width and with no line end. */
static bool is_cut_in_entry(const struct reader *reader, const struct table *table,
			    const struct cells *cells)
{
	const enum role role = table->columns[cells->count - 1].role;

	return cells->line.end == reader->source.unread.end && table->header &&
	       cells->count < table->width && role >= ROLE_ENTRY && role <= ROLE_COUNT &&
	       is_digit(cells->line.end[-1]);
}

/* A name before the address may hold the delimiter, with no quotes around it. */
static bool realign(const struct table *table, struct cells *cells)
{
	const uint32_t column = table->entries[0].column;

	if (!column || column >= table->width || cells->count <= table->width ||
	    table->tested_columns > column)
		return false;
	memmove(&cells->all[column], &cells->all[column + cells->count - table->width],
		(table->width - column) * sizeof(*cells->all));
	cells->count = table->width;
	return !slice_empty(cell_at(cells, column - 1));
}

static void add_row(struct reader *reader, struct table *table, struct row *row)
{
	const char *error = is_cut_in_entry(reader, table, &row->cells) ?
				    "the file ends inside this row" :
				    read_cells(reader, table, row);

	if (error == scan_not_an_address && !table->registry && realign(table, &row->cells))
		error = read_cells(reader, table, row);
	if (error && ((table->header && slice_is(row->cells.line, table->header)) ||
		      is_blank_row(&row->cells)))
		return;
	if (error)
		reader_skip_line(reader, trim_spaces(row->cells.line), error);
	for (uint32_t i = 0; !error && i < row->count; i++)
		selection_add(reader, &row->entries[i], &row->facts, row->comment);
}

static inline bool is_chosen_row(struct reader *reader, const struct table *table,
				 const struct row *row)
{
	for (uint32_t i = reader->selection.count; i--;)
		if (selection_test(reader, i, cell_at(&row->cells, table->tested[i])) ==
		    (reader->selection.negated & 1U << i))
			return false;
	return true;
}

/* As in "apnic|CN|ipv4|192.0.2.0|256|20110414|allocated", among a header and rows of AS numbers. */
static bool is_other_registry_row(struct reader *reader, const struct row *row)
{
	if (row->cells.count < 4)
		return false;
	if (is_digit(slice_peek(cell_at(&row->cells, 2))) ||
	    slice_is(cell_at(&row->cells, 3), "*")) {
		selection_require(reader, "a registry's whole delegation file");
		return true;
	}
	return slice_is(cell_at(&row->cells, 2), "asn");
}

/* Takes the next row. The reader's line is that on which it starts. */
static inline bool take_row(struct reader *reader, const struct table *table, struct cells *cells)
{
	struct slice *unread = &reader->source.unread, line;
	const char *next;

	while (!is_digit(*unread->at) && !is_letter(*unread->at) && *unread->at != '"') {
		if (!reader_next_raw(reader, &line))
			return false;
		if (table_skips(table, line))
			continue;
		unread->at = line.at;
		reader->line--;
		break;
	}
	while (!(next = cells_split(cells, *unread, table->delimiter))) {
		if (cells->open &&
		    (reader->source.ended || slice_length(*unread) > SOURCE_LINE_BYTES_MAX))
			reader_refuse(
				reader, reader->line + 1,
				"a quote is never closed, so the CSV file is cut off or damaged; download it again");
		if (!reader_fill(reader))
			break;
	}
	if (reader->refused)
		return false;
	unread->at = next ?: unread->end;
	reader->line++;
	for (char *at = (char *)cells->line.at; cells->breaks && at < cells->line.end; at++)
		if (*at == '\n' || *at == '\r')
			*at = ' ';
	return true;
}

static void read_rows(struct reader *reader, struct table *table)
{
	struct row row;

	while (table->entry_count && take_row(reader, table, &row.cells)) {
		const bool is_row = !table->registry || !is_other_registry_row(reader, &row);

		/* A short row may be a bad line, or the start of an error page. */
		if (is_row &&
		    (is_chosen_row(reader, table, &row) ||
		     (row.cells.count < table->tested_columns && read_cells(reader, table, &row))))
			add_row(reader, table, &row);
		else
			reader->good_lines += is_row;
		reader->line += row.cells.breaks;
	}
	for (uint32_t i = 0; i < table->other_count; i++)
		column_judge(&table->columns[table->others[i]], reader);
	free(table->header);
}

static bool names_address_column(struct slice line)
{
	struct cells cells;

	cells_split(&cells, line, slice_find(line, ';') ? ';' : ',');
	for (uint32_t i = 0; i < cells.count; i++)
		if (label_is_address(cell_at(&cells, i)))
			return cells.count > 1;
	return false;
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
	struct cells cells;

	cells_split(&cells, line, '|');
	return cells.count >= 6 && slice_length(cell_at(&cells, 1)) <= 2 &&
			       is_chosen("ipv4,ipv6,asn", cell_at(&cells, 2)) ?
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
