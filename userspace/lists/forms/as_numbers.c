// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A list of AS numbers, in lines, a table or JSON. Each becomes a text key, for --asn to take. */
#include "lists/forms/cells.h"
#include "lists/forms/forms.h"
#include "lists/forms/json_tokens.h"

#define AS_NUMBERS_MAX 1000000

/* Tables give AS 0 to all space that nobody announces. */
static bool is_as_number(struct slice text)
{
	uint32_t number;

	return take_asn(&text, &number) && slice_empty(text) && number;
}

static void add_number(struct reader *reader, struct slice text, struct slice line)
{
	if (!is_as_number(text) || slice_length(text) > strlen("AS4294967295")) {
		reader_skip(reader, line, "not an AS number");
		reader->title_lines += !reader->good_lines && is_prose(line);
		return;
	}
	list_add_text(&reader->list, text.at, slice_length(text), reader->line);
	if (++reader->good_lines > AS_NUMBERS_MAX)
		reader_refuse(reader, 0, "over the limit of %d AS numbers", AS_NUMBERS_MAX);
}

/* The values of members such as "asn", and of an array that is the whole file. */
static void read_json(struct reader *reader)
{
	struct json_tokens tokens;
	bool holds_numbers = true;
	enum json_token token;
	struct slice text;

	json_tokens_start(&tokens, reader);
	while ((token = json_tokens_next(&tokens, &text))) {
		if (token == JSON_NAME)
			holds_numbers = role_of(text) == ROLE_ASN || is_among(text, " asns ");
		else if (token == JSON_END)
			holds_numbers = false;
		else if (token > JSON_NAME && holds_numbers && !slice_empty(text))
			add_number(reader, text, text);
	}
	json_tokens_free(&tokens);
}

static char delimiter_of(struct slice line)
{
	for (const char *at = line.at; at < line.end; at++)
		if (strchr(",;|\t", *at))
			return *at;
	return ' ';
}

/* The number from 1 of the cell that names a column of AS numbers, or 0. */
static uint32_t find_named_column(struct cells header)
{
	struct slice name;

	while (cells_take(&header, &name))
		if (role_of(name) == ROLE_ASN && (header.delimiter != ' ' || header.next == 1))
			return header.next;
	return 0;
}

/* The first cell, or the one that a header names. More are taken only if each has its "AS". */
static void read_lines(struct reader *reader)
{
	struct slice line, cell;
	uint32_t column = 0;

	while (reader_next(reader, &line)) {
		struct cells cells = { .rest = slice_before(line, '#') };
		struct slice first = { line.at, line.at };

		cells.delimiter = delimiter_of(cells.rest);
		if (!reader->good_lines && !column && (column = find_named_column(cells)))
			continue;
		while (cells.next < (column ?: 1) && cells_take(&cells, &cell))
			first = take_word(&cell);
		add_number(reader, first, line);
		while (!column && is_as_number(first) && cells_take(&cells, &cell) &&
		       is_as_number(cell)) {
			if (!is_letter(*first.at))
				reader_refuse(
					reader, reader->line,
					"ambiguous: a line has two numbers; write each AS as AS64496, or name their column asn in a header");
			else if (is_letter(*cell.at))
				add_number(reader, cell, line);
		}
	}
}

static void read_as_numbers(struct reader *reader)
{
	struct slice sample = reader->source.unread, first;

	if (sample_next(&sample, &first) && (*first.at == '[' || *first.at == '{'))
		read_json(reader);
	else
		read_lines(reader);
	if (!reader->good_lines)
		reader_refuse(reader, 0, "it holds no AS number");
}

const struct form form_as_numbers = { .name = "AS numbers", .read = read_as_numbers };
