// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Text keys: one a line, or the names of a hosts file. */
#include "lists/forms/forms.h"

#define SAMPLE_LINES 200

static void add_key(struct reader *reader, struct slice key)
{
	if (slice_length(key) > BW_TEXT_BYTES_MAX) {
		reader_skip(reader, key, "longer than the 4096 bytes of a text key");
		return;
	}
	list_add_text(&reader->list, key.at, slice_length(key), reader->line);
	reader->good_lines++;
}
_Static_assert(BW_TEXT_BYTES_MAX == 4096, "add_key() states the limit");

/* "# words" and rules of # are comments. "#word" is a key. */
static bool is_text_comment(struct slice line)
{
	if (!take(&line, "#"))
		return false;
	while (take(&line, "#"))
		;
	return slice_empty(line) || is_blank(*line.at);
}

static void read_text(struct reader *reader)
{
	struct slice line;

	while (reader_next_raw(reader, &line))
		if (!slice_empty(line) && !is_text_comment(line))
			add_key(reader, line);
}

/* Takes the address of a hosts row, which may have a zone. */
static bool take_hosts_address(struct slice *line)
{
	if (!scan_skip_address(line))
		return false;
	if (slice_peek(*line) != '%')
		return take_blanks(line);
	take_word(line);
	return true;
}

static void read_hosts_line(struct reader *reader, struct slice line)
{
	struct slice names = { line.at, block_find(line, '#', '#') };

	if (!take_hosts_address(&names) && !is_host_name(slice_trim(names))) {
		reader_skip(reader, line, "not a row of a hosts file");
		return;
	}
	while (!slice_empty(names)) {
		const struct slice name = block_take_word(&names);

		if (!is_localhost_name(name))
			add_key(reader, name);
	}
}

bool is_hosts_file(struct slice sample)
{
	unsigned int lines = 0, rows = 0;

	for (struct slice line; lines < SAMPLE_LINES && sample_next(&sample, &line); lines++)
		rows += take_hosts_address(&line) && starts_with_name(line);
	return rows * 2 > lines;
}

const struct form form_text = { .name = "text", .read = read_text };
const struct form form_hosts = { .name = "hosts", .read_line = read_hosts_line };
