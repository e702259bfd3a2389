// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An entry first on each line: plain lists, and DShield's and eMule's columns after it. */
#include <sys/param.h>

#include "lists/exceptions.h"
#include "lists/forms/plain_row.h"

#define PAUSE_ROWS_MAX 100

/* A table of Postfix's with leading octets is a hash, in which the longest match wins. */
static inline __attribute__((always_inline)) void add_row(struct reader *reader,
							  const struct row *row, bool is_hash)
{
	const struct slice rest = { row->rest.at, row->rest.end };
	struct facts facts = { 0 };

	if (row->verdict) {
		exceptions_add_row(reader, &row->scanned, row->verdict,
				   row->first_match && !is_hash ? REACH_LATER : REACH_WIDER);
		return;
	}
	reader_add(reader, &row->scanned);
	if (slice_empty(rest) || is_digit(*rest.at) || row->form != &form_plain)
		return;
	reader_remark(reader, &row->scanned, rest);
	if (slice_length(rest) <= strlen("DE;") && !span_is_host(&row->scanned.entry.src)) {
		facts_note(&facts, ROLE_COUNTRY, slice_before(rest, ';'));
		selection_count(&reader->selection, &row->scanned.entry, &facts);
	}
}

/* Takes the "/24", "-192.0.2.9" or ":8080" after @first, if it is sound. */
static inline bool take_simple_end(struct slice *text, uint32_t first, uint32_t *last)
{
	uint32_t number, host_bits;

	*last = first;
	if (slice_peek(*text) <= ' ')
		return true;
	if (take(text, "-"))
		return scan_ipv4(text, last) && *last >= first;
	if (take(text, ":"))
		return scan_number(text, UINT16_MAX, &number);
	if (!take(text, "/"))
		return true;
	if (!scan_number(text, 32, &number))
		return false;
	host_bits = (uint64_t)UINT32_MAX >> number;
	*last |= host_bits;
	return !(first & host_bits);
}

static inline bool take_line_end(struct slice *text)
{
	return take(text, "\n") || take(text, "\r\n");
}

/* Takes the end of a line, and a count before it. */
static inline bool take_simple_tail(struct slice *text)
{
	struct slice rest = *text;
	uint32_t count;

	scan_number(&rest, UINT32_MAX, &count);
	if (!take_line_end(&rest))
		return false;
	*text = rest;
	return true;
}

/* Adds @row, whose entry is scanned and has @words after it, unless it is bad or may go on. */
static inline bool add_row_with_words(struct reader *reader, struct row *row, struct slice words,
				      bool is_hash)
{
	if (!is_digit(*words.at) && !is_letter(*words.at))
		return false;
	words = trim_spaces(words);
	if (((*words.at | 0x20) == 't' && scan_starts_range_word(words)) ||
	    row_scan_words(row, words) || row->scanned.masked)
		return false;
	reader->line++;
	add_row(reader, row, is_hash);
	return !reader->refused;
}

/* Lines that start with sound IPv4: nearly all of most large lists. False if the next is none. */
static bool read_simple_rows(struct reader *reader, bool is_hash)
{
	struct row row = { .scanned.entry.family = BW_IPV4 };
	struct slice rest = reader->source.unread;
	const uint32_t start = reader->line;
	uint32_t first, last;

	for (; scan_ipv4(&rest, &first) && take_simple_end(&rest, first, &last);
	     reader->source.unread.at = rest.at) {
		struct slice tail = { 0 };

		if (!take_line_end(&rest)) {
			const char *newline;

			if (!block_take_blanks(&rest))
				break;
			if (!take_simple_tail(&rest)) {
				newline = slice_find(reader->source.unread, '\n');
				if (!newline)
					break;
				tail = take_line(&rest, newline);
			}
		}
		if (!tail.at || *tail.at == '#' || *tail.at == ';') {
			reader->good_lines++;
			reader_add_ipv4(reader, first, last, ++reader->line);
			if (tail.at)
				remarks_add(&reader->list, first, last, reader->line, tail);
			continue;
		}
		row.scanned.entry.src.first.word[0] = first;
		row.scanned.entry.src.last.word[0] = last;
		if (!add_row_with_words(reader, &row, tail, is_hash))
			break;
	}
	return reader->line != start;
}

static void read_rows(struct reader *reader, bool levels)
{
	unsigned int failures = 0, pause = 0;
	bool is_hash = false;
	struct slice line;
	struct row row;

	while (reader_next(reader, &line)) {
		const char *error = row_scan(line, &row, levels);

		if (!error && levels && row.form != &form_emule && slice_peek(row.rest) == ',')
			error = "the eMule level is not a number";
		is_hash |= !error && row.partial;
		if (error && form_one_line.vote(line))
			one_line_read(reader, line);
		else if (error && slice_starts(line, "if ") && scan_mentions_address(line))
			reader_refuse(
				reader, reader->line,
				"Postfix's if and endif are not read; write the rules without them");
		else if (error == scan_not_an_address)
			reader_skip_other(reader, line);
		else if (error)
			reader_skip(reader, line, error);
		else if (row.blocks)
			add_row(reader, &row, is_hash);
		else
			reader_pass(reader, &row.scanned.entry);
		/* A try costs a second scan of the line that ends it, so failed ones get rarer. */
		if (!error && row.scanned.entry.family == BW_IPV4 && !pause--) {
			failures = read_simple_rows(reader, is_hash) ?
					   0 :
					   MIN(failures + 1, PAUSE_ROWS_MAX);
			pause = failures / 2;
		}
	}
}

static void read_plain(struct reader *reader)
{
	read_rows(reader, false);
}

static void read_emule(struct reader *reader)
{
	read_rows(reader, true);
}

static enum vote vote_emule(struct slice line)
{
	struct row row;

	return !row_scan(line, &row, false) && row.form == &form_emule;
}

static enum vote vote_dshield(struct slice line)
{
	struct row row;

	return !row_scan(line, &row, false) && row.form == &form_dshield;
}

static bool has_address_after_tab(struct slice text)
{
	struct scanned scanned;

	text = slice_before(text, '#');
	while ((text.at = slice_find(text, '\t'))) {
		text.at++;
		if (!scan_whole_published(slice_trim(slice_before(text, '\t')), &scanned))
			return true;
	}
	return false;
}

/* What could be a row of a table is left to that form, which can tell if it is ambiguous. */
static enum vote vote_plain(struct slice line)
{
	struct row row;
	const char *error = row_scan(line, &row, false);
	const char next = slice_peek(row.rest);

	if (error || !next)
		return !error || error == reader_hosts_row;
	if (next == '#' || (next == ';' && is_blank(row.rest.at[-1])))
		return VOTE_YES;
	return next != ',' && next != ';' && next != '|' && !has_address_after_tab(row.rest) &&
	       !form_peerguardian.vote(line);
}

const struct form form_plain = { .name = "plain", .vote = vote_plain, .read = read_plain };
const struct form form_dshield = { .name = "DShield", .vote = vote_dshield, .read = read_plain };
const struct form form_emule = { .name = "eMule", .vote = vote_emule, .read = read_emule };
