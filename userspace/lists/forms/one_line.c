// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Many entries on a line, with commas, semicolons, bars or blanks between them. */
#include "lists/forms/forms.h"

/* A line with more addresses than this is no row of a table. */
#define TABLE_ADDRESSES_MAX 5
#define WEIGHED_WORDS 50

static bool is_separator(char c)
{
	return is_blank(c) || c == ',' || c == ';' || c == '|' || c == '"' || c == '\'';
}

/* Takes the separators before an entry. False if none is left. */
static bool next_entry(struct slice *line)
{
	while (is_separator(slice_peek(*line)))
		line->at++;
	return !is_comment(*line);
}

/* Takes one entry, even a bad one. */
static const char *take_entry(struct slice *line, struct scanned *scanned, struct slice *word)
{
	const char *error;

	word->at = line->at;
	error = scan_published(line, scanned);
	for (; !slice_empty(*line) && !is_separator(*line->at); line->at++)
		error = error ?: scan_trailing_text;
	word->end = line->at;
	return error;
}

/* How many entries @line starts with, or 0 if much else is on it. A prefix ends no range, and
 * counts twice. */
static size_t weigh_entries(struct slice line)
{
	size_t weight = 0, good = 0, bad = 0;
	struct scanned scanned;
	struct slice word;

	while (good + bad < WEIGHED_WORDS && next_entry(&line)) {
		if (!take_entry(&line, &scanned, &word)) {
			weight += 1 + !span_is_host(&scanned.entry.src);
			good++;
		} else if (!good || action_of(word)) {
			return 0;
		} else {
			bad++;
		}
	}
	return good > 1 && bad * TABLE_ADDRESSES_MAX < good ? weight : 0;
}

void one_line_read(struct reader *reader, struct slice line)
{
	struct scanned scanned;
	struct slice word;

	while (next_entry(&line)) {
		const char *error = take_entry(&line, &scanned, &word);

		if (error)
			reader_skip(reader, word, error);
		else
			reader_add(reader, &scanned);
	}
}

static void read_line(struct reader *reader, struct slice line)
{
	struct slice rest = line, word;
	struct scanned scanned;

	/* Other text beside a lone entry could be its action. */
	if (weigh_entries(line) ||
	    (next_entry(&rest) && !take_entry(&rest, &scanned, &word) && !next_entry(&rest)))
		one_line_read(reader, line);
	else
		reader_skip_other(reader, line);
}

static enum vote vote_one_line(struct slice line)
{
	return weigh_entries(line) > TABLE_ADDRESSES_MAX;
}

bool is_one_line_list(struct slice file)
{
	struct slice line, other;

	return sample_next(&file, &line) && !sample_next(&file, &other) &&
	       weigh_entries(line) > 2 && !slice_contains(line, "255.255.");
}

const struct form form_one_line = { .name = "plain",
				    .vote = vote_one_line,
				    .read_line = read_line };
