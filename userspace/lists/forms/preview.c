// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/preview.h"

#include <sys/param.h>

#include "lists/columns.h"
#include "lists/numbers.h"

#define ASN_LIKELY_MAX 999999
/* Eight /24s, which hosts beside their scores never look like by chance. */
#define CERTAIN_BITS 64
/* Each of which starts after the one before it ends. */
#define CERTAIN_ROWS_IN_ORDER 4

static void count_cell(struct column_preview *column, struct slice cell, bool is_address)
{
	struct slice rest = whole_part(cell);
	uint32_t number;

	if (slice_is(cell, "-") || slice_is(cell, "??") || slice_is(cell, "None"))
		return;
	column->filled++;
	column->addresses += is_address;
	column->masks += field_is_mask(cell);
	if (country_number(cell)) {
		column->countries++;
		column->continents += is_among(cell, " af an as eu na oc sa zz ");
	} else if (action_of(cell)) {
		column->actions++;
	}
	if (take_asn(&rest, &number) &&
	    (slice_empty(rest) || *rest.at == '_' || (*rest.at == ' ' && is_letter(*cell.at)))) {
		column->asns += is_letter(*cell.at);
		column->numbers += number <= ASN_LIKELY_MAX;
	}
}

/* Returns whether the line holds an address, or a range in numbers. */
static bool count_line(struct preview *preview, struct cells *cells, bool counts)
{
	struct slice cell, before = { 0 };
	bool found = false;

	for (; cells_take(cells, &cell) && cells->next <= TABLE_COLUMNS_MAX; before = cell) {
		const bool is_address = cell_is_address(cell);

		found = found || is_address || cells_are_integer_range(before, cell);
		if (!counts || slice_empty(cell))
			continue;
		count_cell(&preview->columns[cells->next - 1], cell, is_address);
		preview->width = MAX(preview->width, cells->next);
	}
	preview->too_wide |= cells->next > TABLE_COLUMNS_MAX;
	return found;
}

/* Names the columns, unless @line has a damaged entry where the first row has a sound one. */
static bool read_names(struct preview *preview, struct slice line, struct slice first_row,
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
		preview->columns[names.next - 1].name = name;
	return true;
}

/* The header is the last line before the first row that fits it. It may be commented out. */
static void find_header(struct preview *preview, struct slice before, struct slice first_row)
{
	const char delimiter = preview->delimiter;

	while (!slice_empty(before)) {
		struct slice line = take_line(&before, slice_find(before, '\n')), names = line;
		const bool comment = take(&names, "#") || take(&names, "//") ||
				     (delimiter != ';' && take(&names, ";"));
		const bool fits = cells_count(names, delimiter) == preview->first_width;

		if (comment ? preview->header.at || !fits : slice_peek(line) == ';' && !fits)
			continue;
		if (read_names(preview, names, first_row, delimiter) && !comment)
			preview->header = line;
	}
}

/* A comment or a title may have as many cells as a row. Only a header's names rule a meaning out.
 */
static void name_roles(struct preview *preview)
{
	const struct slice entry = preview->columns[preview->fullest].name;

	preview->names_entries = entry.at && (label_is_address(entry) ||
					      is_among(entry, " src source attacker host "));
	/* Between blanks, any title or comment has cells. */
	if (preview->delimiter == ' ')
		preview->has_names = preview->names_entries && preview->header.at &&
				     cells_count(preview->header, ' ') == preview->first_width;
	else
		preview->has_names = preview->names_entries || preview->header.at;
	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX; i++) {
		struct column_preview *column = &preview->columns[i];

		column->named = ROLE_UNNAMED;
		if (slice_empty(column->name))
			continue;
		column->named = role_of(column->name);
		if (!column->named && column->masks * 2 > column->filled)
			column->named = ROLE_SIZE;
		else if (!column->named && !preview->has_names)
			column->named = ROLE_UNNAMED;
		preview->width = MAX(preview->width, i + 1);
	}
}

void preview_take(struct preview *preview, struct slice sample, uint32_t rows)
{
	struct cells cells = { .delimiter = preview->delimiter };
	const char *const start = sample.at;

	for (uint32_t seen = 0; seen < rows && !slice_empty(sample);) {
		const struct slice line = take_line(&sample, slice_find(sample, '\n'));
		struct cells again;

		if (!cells.in_quotes && is_comment(trim_spaces(line)) &&
		    !(preview->lacks_first_cells && may_lack_first_cell(line)) &&
		    !lacks_first_cell(line, preview->delimiter, preview->first_width))
			continue;
		cells_start_line(&cells, line);
		again = cells;
		if (!count_line(preview, &cells, seen) && !seen)
			continue;
		if (!again.in_quotes && preview->row_count < PREVIEW_KEPT_ROWS)
			preview->rows[preview->row_count++] = line;
		if (!seen++) {
			preview->first_width = cells_count(line, preview->delimiter);
			find_header(preview, (struct slice){ start, line.at }, line);
			count_line(preview, &again, true);
		}
	}
	for (uint32_t i = 1; i < preview->width; i++)
		if (preview->columns[i].addresses > preview->columns[preview->fullest].addresses)
			preview->fullest = i;
	preview->integers = !preview->columns[preview->fullest].addresses;
	name_roles(preview);
}

/* The entry of row @index, in column @entry, and the cell after it. False if it has no entry. */
static bool scan_row(const struct preview *preview, uint32_t index, uint32_t entry,
		     struct scanned *row, struct slice *next)
{
	struct cells cells = { .rest = preview->rows[index], .delimiter = preview->delimiter };
	struct slice cell = { 0 };

	while (cells.next <= entry && cells_take(&cells, &cell))
		;
	if (cells.next <= entry || field_scan(row, cell, preview->integers))
		return false;
	if (!cells_take(&cells, next))
		*next = (struct slice){ cell.end, cell.end };
	return true;
}

bool preview_has_lengths(const struct preview *preview, uint32_t entry)
{
	uint32_t bits = 0, length;
	struct scanned row;
	struct slice next;

	for (uint32_t i = 0; i < preview->row_count; i++) {
		if (!scan_row(preview, i, entry, &row, &next))
			continue;
		if (!size_parse(next, &length) || length_fit(&row.entry, length) < 0)
			return false;
		bits += length_fit(&row.entry, length);
	}
	return bits >= CERTAIN_BITS;
}

bool preview_has_ends(const struct preview *preview, uint32_t entry)
{
	const struct column_preview *asns = &preview->columns[2];
	uint32_t rows = 0, round = 0, in_order = 0;
	struct bw_addr end = { 0 };
	struct scanned row, last;
	struct slice next;

	for (uint32_t i = 0; i < preview->row_count; i++) {
		const struct bw_span *span = &row.entry.src;

		if (!scan_row(preview, i, entry, &row, &next) ||
		    field_scan(&last, next, preview->integers) ||
		    field_extend(&row, ROLE_LAST, next))
			continue;
		rows++;
		round += !((addr_number(&span->first, row.entry.family) |
			    ~addr_number(&span->last, row.entry.family)) &
			   15);
		in_order += bw_addr_less(&end, &span->first);
		end = span->last;
	}
	/* iptoasn's tables go on with an AS and a country. */
	if (!entry && preview->delimiter == '\t' && preview->width == 5 &&
	    asns->numbers == asns->filled && asns[1].countries)
		return rows;
	return (round && round * 4 >= rows) || (rows >= CERTAIN_ROWS_IN_ORDER && in_order == rows);
}

void preview_describe(const struct preview *preview, uint32_t column, char **text)
{
	const struct slice name = preview->columns[column].name;

	if (*text && strlen(*text) > 400)
		return;
	must_append(text, "%s%u", *text ? ", " : "", column + 1);
	if (!slice_empty(name))
		must_append(text, " \"%.*s\"", (int)MIN(slice_length(name), 40), name.at);
}

int preview_find(const struct preview *preview, struct slice choice)
{
	uint32_t number;

	for (uint32_t i = 0; i < TABLE_COLUMNS_MAX && !slice_empty(choice); i++)
		if (slice_equal_any_case(preview->columns[i].name, choice))
			return (int)i;
	return scan_number(&choice, preview->width, &number) && slice_empty(choice) ?
		       (int)number - 1 :
		       -1;
}
