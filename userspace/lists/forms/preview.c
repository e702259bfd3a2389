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

static void count_cell(struct column_preview *column, struct slice cell)
{
	struct slice rest = whole_part(cell);
	uint32_t number;

	if (slice_is(cell, "-") || slice_is(cell, "??") || slice_is(cell, "None"))
		return;
	column->filled++;
	column->addresses += cell_is_address(cell);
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

/* Whether @names has no damaged entry where the first @row has a sound one. */
static bool may_be_names(const struct cells *names, const struct cells *row)
{
	for (uint32_t i = 0; i < MAX(names->count, row->count); i++) {
		const struct slice name = cell_at(names, i);

		if (cells_are_integer_range(name, name) ||
		    (cell_is_address(cell_at(row, i)) && (slice_empty(name) || !is_prose(name))))
			return false;
	}
	return true;
}

/* The header is the last line before the first @row that fits it. It may be commented out. */
static void find_header(struct preview *preview, struct slice before, const struct cells *row)
{
	while (!slice_empty(before)) {
		struct slice line = take_line(&before), text = line;
		const bool comment = take(&text, "#") || take(&text, "//") ||
				     (preview->delimiter != ';' && take(&text, ";"));
		struct cells names;
		bool fits;

		cells_split(&names, text, preview->delimiter);
		fits = names.count == row->count;
		if ((comment ? preview->header.at || !fits : slice_peek(line) == ';' && !fits) ||
		    !may_be_names(&names, row))
			continue;
		for (uint32_t i = 0; i < names.count; i++)
			preview->columns[i].name = cell_at(&names, i);
		if (!comment)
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
	for (uint32_t i = 0; i < CELLS_MAX; i++) {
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
	const char *const start = sample.at;
	struct cells cells;

	for (uint32_t seen = 0; seen < rows && !slice_empty(sample);) {
		const struct slice row = sample, line = take_line(&sample);

		if (is_comment(trim_spaces(line)) &&
		    !(preview->lacks_first_cells && may_lack_first_cell(line)) &&
		    !lacks_first_cell(line, preview->delimiter, preview->first_width))
			continue;
		sample.at = cells_split(&cells, row, preview->delimiter) ?: row.end;
		preview->too_wide |= cells.too_wide;
		if (!seen && !cells_count_addresses(&cells))
			continue;
		if (!seen++) {
			preview->first_width = cells.count;
			find_header(preview, (struct slice){ start, row.at }, &cells);
		}
		if (preview->row_count < PREVIEW_KEPT_ROWS)
			preview->rows[preview->row_count++] = cells.line;
		for (uint32_t i = 0; i < cells.count; i++) {
			if (slice_empty(cell_at(&cells, i)))
				continue;
			count_cell(&preview->columns[i], cell_at(&cells, i));
			preview->width = MAX(preview->width, i + 1);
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
	struct cells cells;

	cells_split(&cells, preview->rows[index], preview->delimiter);
	*next = cell_at(&cells, entry + 1);
	return !field_scan(row, cell_at(&cells, entry), preview->integers);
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

enum fit preview_fit_ends(const struct preview *preview, uint32_t entry)
{
	const struct column_preview *asns = &preview->columns[2];
	uint32_t rows = 0, round = 0, in_order = 0, near = 0, far = 0;
	struct bw_addr end = { 0 };
	struct scanned row, last;
	struct slice next;

	for (uint32_t i = 0; i < preview->row_count; i++) {
		const struct bw_span *span = &row.entry.src;

		if (!scan_row(preview, i, entry, &row, &next) ||
		    field_scan(&last, next, preview->integers))
			continue;
		if (may_be_range(&row.entry, &last.entry))
			near++;
		else
			far += !bw_addr_equal(&span->first, &last.entry.src.first);
		if (field_extend(&row, ROLE_LAST, next))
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
		return rows ? FIT_CERTAIN : FIT_NONE;
	if ((round && round * 4 >= rows) || (rows >= CERTAIN_ROWS_IN_ORDER && in_order == rows))
		return FIT_CERTAIN;
	return near > far ? FIT_POSSIBLE : FIT_NONE;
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

	for (uint32_t i = 0; i < CELLS_MAX && !slice_empty(choice); i++)
		if (slice_equal_any_case(preview->columns[i].name, choice))
			return (int)i;
	return scan_number(&choice, preview->width, &number) && slice_empty(choice) ?
		       (int)number - 1 :
		       -1;
}
