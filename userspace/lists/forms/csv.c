// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tables, with commas, semicolons, tabs or bars between their cells. */
#include <stdlib.h>

#include "lists/forms/forms.h"
#include "lists/forms/table.h"

#define ROW_ENTRIES_MAX 8

struct row {
	struct scanned entries[ROW_ENTRIES_MAX];
	uint32_t count;
	uint32_t length; /* of the prefix, from a column of its own */
	bool has_length;
	bool open_range;
	bool allows;
	bool has_text;
	const char *error;
	uint32_t line;
};

static const char *read_entry(struct row *row, struct slice cell)
{
	const char *error;

	if (row->count == ROW_ENTRIES_MAX)
		return "too many columns are chosen";
	error = scan_published(&cell, &row->entries[row->count]);
	take_blanks(&cell);
	if (error || !is_comment(cell))
		return error ?: scan_trailing_text;
	row->count++;
	return NULL;
}

static const char *read_range_end(struct row *row, struct slice cell)
{
	struct entry *range = &row->entries[row->count - 1].entry;
	struct scanned last;
	const char *error = scan_whole_span(cell, &last);

	if (error)
		return error;
	if (last.entry.family != range->family ||
	    bw_addr_less(&last.entry.src.last, &range->src.first))
		return "the range is reversed, or mixes IPv4 and IPv6";
	range->src.last = last.entry.src.last;
	row->open_range = false;
	return NULL;
}

static const char *read_cell(struct row *row, enum column_role role, struct slice cell)
{
	switch (role) {
	case COLUMN_FIRST:
		row->open_range = true;
		return read_entry(row, cell);
	case COLUMN_ENTRY:
		return read_entry(row, cell);
	case COLUMN_LAST:
		return row->open_range ? read_range_end(row, cell) : "the range has no start";
	case COLUMN_LENGTH:
		take(&cell, "/");
		row->has_length = true;
		return scan_number(&cell, 128, &row->length) && slice_empty(cell) ?
			       NULL :
			       "the prefix length is not a number";
	case COLUMN_ACTION:
		row->allows |= label_allows(cell);
		return NULL;
	default:
		return NULL;
	}
}

static void read_cells(const struct table *table, struct cells *cells, struct row *row)
{
	struct slice cell;

	for (bool continued = cells->in_quotes; cells_take(cells, &cell); continued = false) {
		if (slice_empty(cell) || continued)
			continue;
		row->has_text = true;
		if (cells->next <= table->used_columns && !row->error)
			row->error = read_cell(row, table->roles[cells->next - 1], cell);
		if (cells->next >= table->used_columns && !slice_find(cells->rest, '"'))
			return;
	}
}

static const char *complete_row(struct row *row)
{
	if (row->error || !row->count)
		return row->error ?: scan_not_an_address;
	if (row->open_range)
		return "the range has no end";
	if (row->has_length && span_is_host(&row->entries[0].entry.src))
		return scan_apply_length(&row->entries[0], row->length);
	return NULL;
}

static bool is_header(const struct table *table, struct slice line)
{
	return table->header && slice_is(line, table->header);
}

/* @line is the row's last. */
static void finish_row(struct reader *reader, const struct table *table, struct row *row,
		       struct slice line)
{
	const char *error = complete_row(row);
	const uint32_t last_line = reader->line;

	if (!row->has_text || (error && is_header(table, line)))
		return;
	reader->line = row->line;
	if (error == scan_not_an_address)
		reader_skip_other(reader, trim_spaces(line));
	else if (error)
		reader_skip(reader, line, error);
	else if (row->allows)
		reader_pass(reader);
	for (uint32_t i = 0; !error && !row->allows && i < row->count; i++)
		reader_add(reader, &row->entries[i]);
	reader->line = last_line;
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

/* The last line stops in its entry, short of the header's width and with no line end. */
static bool is_cut_in_entry(const struct reader *reader, const struct table *table,
			    const struct cells *cells)
{
	return cells->rest.at == reader->source.unread.end && cells->next <= table->used_columns &&
	       table->header && cells->next < table->width &&
	       table->roles[cells->next - 1] == COLUMN_ENTRY && is_digit(cells->rest.at[-1]);
}

static void read_csv(struct reader *reader)
{
	struct cells cells = { 0 };
	struct table table;
	struct slice line;
	struct row row = { 0 };

	if (reader->source.ended && is_only_a_header(reader->source.unread) &&
	    !table_lacks_first_cells(reader->source.unread))
		return;
	table_survey(reader, &table);
	cells.delimiter = table.delimiter;
	while (reader_next_raw(reader, &line)) {
		if (!cells.in_quotes) {
			if (table_skips(&table, line))
				continue;
			memset(&row.count, 0, sizeof(row) - offsetof(struct row, count));
			row.line = reader->line;
		}
		cells_start_line(&cells, line);
		read_cells(&table, &cells, &row);
		if (is_cut_in_entry(reader, &table, &cells))
			row.error = "the file ends inside this row";
		if (!cells.in_quotes)
			finish_row(reader, &table, &row, line);
	}
	if (cells.in_quotes)
		reader_refuse(
			reader, row.line,
			"a quote is never closed, so the CSV file is cut off or damaged; download it again");
	free(table.header);
}

static enum vote vote_csv(struct slice line)
{
	/* The rows under such a header would pass for a plain list with trailing columns. */
	if (has_label(line, '\t', label_is_address) &&
	    (has_label(line, '\t', label_is_action) || has_label(line, '\t', label_is_length)))
		return VOTE_CERTAIN;
	return cells_delimiter(line) || names_address_column(line);
}

const struct form form_csv = { "CSV", vote_csv, read_csv };
