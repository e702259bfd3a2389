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
// NOLINTNEXTLINE(misc-no-recursion): it goes JSON_DEPTH_MAX deep at most
static void read_json(struct json_tokens *tokens, bool holds_numbers)
{
	struct slice text = { 0 };
	const enum json_type type = json_take_value(tokens, &text);

	if (type >= JSON_STRING && holds_numbers && !slice_empty(text))
		add_number(tokens->reader, text, text);
	for (bool first = true; json_is_container(type) && json_next(tokens, type, first, &text);
	     first = false)
		read_json(tokens, type == JSON_ARRAY ?
					  holds_numbers :
					  role_of(text) == ROLE_ASN || is_among(text, " asns "));
}

static char delimiter_of(struct slice line)
{
	for (const char *at = line.at; at < line.end; at++)
		if (strchr(",;|\t", *at))
			return *at;
	return ' ';
}

/* The number from 1 of the cell that names a column of AS numbers, or 0. */
static uint32_t find_named_column(const struct cells *header, char delimiter)
{
	for (uint32_t i = 0; i < (delimiter == ' ' ? 1 : header->count); i++)
		if (role_of(cell_at(header, i)) == ROLE_ASN)
			return i + 1;
	return 0;
}

/* The first cell, or the one that a header names. More are taken only if each has its "AS". */
static void read_lines(struct reader *reader)
{
	uint32_t column = 0;
	struct cells cells;

	for (struct slice line; reader_next(reader, &line);) {
		const char delimiter = delimiter_of(slice_before(line, '#'));
		struct slice first, cell, rest = slice_before(line, '#');

		cells_split(&cells, rest, delimiter);
		if (!reader->good_lines && !column &&
		    (column = find_named_column(&cells, delimiter)))
			continue;
		cell = cell_at(&cells, column ? column - 1 : 0);
		first = take_word(&cell);
		add_number(reader, first, line);
		if (!column && is_as_number(first) && is_as_number(cell_at(&cells, 1)) &&
		    !is_letter(*first.at))
			reader_refuse(
				reader, reader->line,
				"ambiguous: a line has two numbers; write each AS as AS64496, or name their column asn in a header");
		take_item(&rest, delimiter, &cell);
		while (!column && is_as_number(first) && take_item(&rest, delimiter, &cell) &&
		       (is_as_number(unquote(cell)) || (slice_empty(cell) && delimiter == ' ')))
			if (is_letter(slice_peek(unquote(cell))))
				add_number(reader, unquote(cell), line);
	}
}

static void read_as_numbers(struct reader *reader)
{
	struct slice sample = reader->source.unread, first;
	struct json_tokens tokens;

	if (sample_next(&sample, &first) && (*first.at == '[' || *first.at == '{')) {
		for (json_start(&tokens, reader); json_take_space(reader);)
			read_json(&tokens, true);
		yajl_free(tokens.decoder);
	} else {
		read_lines(reader);
	}
	if (!reader->good_lines)
		reader_refuse(reader, 0, "it holds no AS number");
}

const struct form form_as_numbers = { .name = "AS numbers", .read = read_as_numbers };
