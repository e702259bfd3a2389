// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An entry first on each line: plain lists, and DShield's and eMule's columns after it. */
#include <sys/param.h>

#include "lists/columns.h"
#include "lists/exceptions.h"
#include "lists/forms/plain_row.h"

#define PAUSE_ROWS_MAX 100
#define LATER_COLUMNS 8

struct plain {
	struct reader *reader;
	bool is_hash; /* it has Postfix's leading octets, so the longest match wins */
	struct column later[LATER_COLUMNS];
};

/* A reply code of Postfix's, which neither allows nor is free text. */
static inline bool is_reply_code(uint32_t number)
{
	return number >= 400 && number < 600;
}

/* Without the quotes or brackets around it. */
static inline struct slice bare_cell(struct slice cell)
{
	const char first = slice_peek(cell);

	if (slice_length(cell) > 2 &&
	    (first == '"' || first == '\'' || first == '(' || first == '['))
		return (struct slice){ cell.at + 1, cell.end - 1 };
	return cell;
}

/* Without a delimiter, numbers, dates and codes are columns, and the text after them is one. */
static inline struct slice take_cell(struct slice *rest, char delimiter)
{
	struct slice cell = { rest->at, block_find(*rest, delimiter, delimiter) };

	if (cell.end == rest->end && delimiter == '\t') {
		const char *const blank = block_find(cell, ' ', ' ');

		if (!is_letter(*cell.at) || (blank - cell.at <= 2 && !slice_starts(cell, "OK")))
			cell.end = blank;
	}
	rest->at = cell.end + (cell.end < rest->end);
	take_blanks(rest);
	return bare_cell(trim_spaces(cell));
}

/* Postfix's actions that do something else than reject. They look like the severities of a log. */
static inline bool is_detour(struct slice word)
{
	return slice_length(word) > 2 && word.at[1] <= 'Z' && word.end[-1] <= 'Z' &&
	       strchr("WIHPFRB", *word.at) &&
	       is_among(word, " warn info hold prepend filter redirect bcc ");
}

/* Postfix and HAProxy expect an action first. False for one word that allows, as in any cell. */
static inline bool read_leading_word(struct plain *plain, struct slice cell, struct facts *facts)
{
	struct column *column = plain->later;
	const struct slice word = { cell.at, block_find(cell, ' ', ' ') };
	const bool alone = word.end == cell.end, capitals = word.end[-1] <= 'Z';
	const enum action action = action_of(word);

	if (column->role == ROLE_ACTION) {
		facts->action = is_detour(word) ? ACTION_EXCEPT : action;
	} else if (action == ACTION_BLOCK) {
		/* "REJECT go away" is an action. "drop table attempt" may be free text. */
		facts->action = alone || capitals ? ACTION_BLOCK : ACTION_NONE;
		column->words |= WORD_BLOCKS;
	} else if (action && alone) {
		return false;
	} else if ((action && capitals) || is_detour(word)) {
		column_note(column, plain->reader, WORD_HINT, cell);
	} else if (action) {
		column_note(column, plain->reader, WORD_PHRASE, cell);
	} else {
		column->words |= WORD_OTHER;
		column->values++;
	}
	return true;
}

/* nginx's "0;" and "1;", and Postfix's "554 go away". False for any other @text. */
static inline bool read_leading_code(struct plain *plain, struct slice text, struct facts *facts)
{
	uint32_t code;

	if (!scan_number(&text, 999, &code))
		return false;
	if (code > 1)
		return is_reply_code(code) && take_blanks(&text) && is_letter(slice_peek(text));
	if (!slice_starts(text, ";") && !slice_is(text, " ;"))
		return false;
	if (!code) {
		facts->action = ACTION_EXCEPT;
		column_note(plain->later, plain->reader, WORD_ALLOWS, slice_of("0;"));
	}
	return true;
}

static void read_columns(struct plain *plain, struct row *row, struct facts *facts)
{
	struct slice rest = { row->columns.at, block_find(row->columns, '#', ';') };
	const bool takes_actions = plain->later->role >= ROLE_UNNAMED;

	if (takes_actions && read_leading_code(plain, row->columns, facts))
		return;
	for (size_t i = 0; i < LATER_COLUMNS && !is_comment(rest); i++) {
		const struct slice cell = take_cell(&rest, row->delimiter);

		if (!i && takes_actions && is_letter(slice_peek(cell)) &&
		    read_leading_word(plain, cell, facts))
			continue;
		if (!slice_empty(cell))
			column_read(&plain->later[i], plain->reader, cell, &row->scanned, facts);
	}
}

/* Postfix's own words, such as OK, WARN and permit, cut only the rows after them. */
static enum reach reach_of(const struct plain *plain, const struct row *row, enum action action)
{
	if (row->action || plain->is_hash)
		return REACH_WIDER;
	if (action == ACTION_OK || slice_starts(row->rest, "permit") ||
	    slice_starts(row->rest, "PERMIT"))
		return REACH_LATER;
	return action == ACTION_EXCEPT && is_letter(*row->rest.at) ? REACH_LATER : REACH_WIDER;
}

static ALWAYS_INLINE void add_row(struct plain *plain, struct row *row)
{
	struct reader *reader = plain->reader;
	const struct slice rest = { row->rest.at, row->rest.end };
	struct facts facts = { .action = row->action, .widened = row->widened };

	if (!slice_empty(row->columns) && !reader->harmless_columns)
		read_columns(plain, row, &facts);
	if (facts.widened && reader->harmless_columns)
		row->scanned.entry.src.last = row->scanned.entry.src.first;
	else if (facts.widened)
		reader_count(reader, &reader->summary.networks);
	if (facts.action > ACTION_BLOCK || (facts.action && reader_allows(reader))) {
		exceptions_add_row(reader, &row->scanned, facts.action,
				   reach_of(plain, row, facts.action));
		return;
	}
	reader_add(reader, &row->scanned);
	if (facts.action || slice_empty(rest) || is_digit(*rest.at) || row->form != &form_plain)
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

/* Counts a value with no effect in each of the first @count columns. */
static inline void pass_columns(struct plain *plain, size_t count)
{
	for (struct column *column = plain->later; column < plain->later + count; column++) {
		column->values++;
		column->words |= WORD_OTHER;
	}
}

static inline bool take_idle_number(struct slice *text, const struct entry *entry)
{
	uint32_t number;

	return scan_number(text, UINT32_MAX, &number) && !is_reply_code(number) &&
	       !may_be_size(entry, number);
}

/* Whether a @cell that starts with the letters @word is free text, a date or such a number. */
static inline bool is_idle_cell(const struct entry *entry, struct slice cell, struct slice word)
{
	if (!is_letter(*cell.at))
		return is_date(cell) || (take_idle_number(&cell, entry) && slice_empty(cell));
	if (slice_length(word) <= 2)
		return (*word.at | 0x20) != 'o';
	return word.at[1] >= 'a' && !action_of(word);
}

/* How many columns @words has, if all are idle; or else 0. */
static inline size_t count_idle_columns(const struct entry *entry, struct slice words)
{
	size_t count = 0;

	for (; words.at < words.end && count < LATER_COLUMNS; count++) {
		const uint32_t letters = block_bits((block_at(words.at) | 0x20) >= 'a');
		const struct slice word = {
			words.at, words.at + __builtin_ctz(~letters | block_past_end(words))
		};
		struct slice cell = { words.at, block_find(words, '\t', '\t') };

		if (cell.end == words.end && slice_length(word) <= 2 &&
		    (slice_empty(word) || *word.end == ' '))
			cell.end = block_find(words, ' ', ' ');
		if (!is_idle_cell(entry, cell, word))
			return 0;
		words.at = cell.end + 1;
	}
	return count;
}

/* False if the @words after an IPv4 @entry surely hold no address, length or hosts row. */
static inline bool may_change_entry(const struct entry *entry, struct slice words)
{
	const char first = (char)(*words.at | 0x20);

	return is_sink(entry) || block_find(words, '.', is_date(words) ? '.' : ':') < words.end ||
	       first == 'c' || first == 'm' || first == 'n' || first == 'p' || first == 's';
}

/* Adds @row, whose entry is scanned and has @words after it, unless it is bad or may go on. */
static inline bool add_row_with_words(struct plain *plain, struct row *row, struct slice words)
{
	size_t idle;

	words = trim_spaces(words);
	if (!is_letter(slice_peek(words)) && !is_digit(slice_peek(words)))
		return false;
	if (slice_length(words) > 2 && slice_length(words) < sizeof("blacklisted") &&
	    action_of(words) == ACTION_BLOCK && !reader_allows(plain->reader)) {
		plain->later->words |= WORD_BLOCKS;
		reader_add(plain->reader, &row->scanned);
		return true;
	}
	row_start(row, words);
	if (!may_change_entry(&row->scanned.entry, words))
		row->columns = words;
	else if (scan_starts_range_word(words) || row_scan_words(row, words) || row->scanned.masked)
		return false;
	idle = count_idle_columns(&row->scanned.entry, row->columns);
	if (idle) {
		pass_columns(plain, idle);
		row->columns.at = row->columns.end;
	}
	add_row(plain, row);
	return !plain->reader->refused;
}

/* Lines that start with sound IPv4: nearly all of most large lists. False if the next is none. */
static bool read_simple_rows(struct plain *plain)
{
	struct reader *reader = plain->reader;
	struct row row = { .scanned.entry.family = BW_IPV4 };
	struct slice rest = reader->source.unread;
	const uint32_t start = reader->line;
	uint32_t first, last;

	for (; scan_ipv4(&rest, &first) && take_simple_end(&rest, first, &last);
	     reader->source.unread.at = rest.at) {
		struct slice tail = { 0 };

		reader->line++;
		if (!take_line_end(&rest)) {
			const char *newline;
			struct slice after;

			row.scanned.entry.src.first.word[0] = first;
			row.scanned.entry.src.last.word[0] = last;
			if (!take_blanks(&rest))
				goto give_back;
			after = rest;
			if (take_idle_number(&after, &row.scanned.entry) && take_line_end(&after)) {
				pass_columns(plain, 1);
				rest = after;
			} else {
				newline = block_find(rest, '\n', '\n');
				if (newline == rest.end)
					goto give_back;
				tail = take_line_to(&rest, newline);
			}
		}
		if (slice_empty(tail) || *tail.at == '#' || *tail.at == ';') {
			reader->good_lines++;
			list_add_ipv4(&reader->list, first, last, reader->line);
			if (!slice_empty(tail))
				remarks_add(&reader->list, first, last, reader->line, tail);
		} else if (!add_row_with_words(plain, &row, tail)) {
			goto give_back;
		}
	}
	return reader->line != start;
give_back:
	return --reader->line != start;
}

static void read_rows(struct reader *reader, bool levels)
{
	unsigned int failures = 0, pause = 0;
	struct plain plain = { .reader = reader, .later[0].expects_action = true };
	struct slice line;
	struct row row;

	for (struct column *column = plain.later; column < plain.later + LATER_COLUMNS; column++) {
		*column->name = (char)('2' + (column - plain.later));
		column->entry_name = "1";
		column_set_role(column, reader, slice_of(""), ROLE_UNNAMED, 0);
		reader->has_action_column |= column->chosen;
	}
	while (reader_next(reader, &line)) {
		const char *error = row_scan(line, &row, levels);

		if (!error && levels && row.form != &form_emule && slice_peek(row.rest) == ',')
			error = "the eMule level is not a number";
		if (error)
			rbldnsd_refuse_short(reader, line);
		plain.is_hash |= !error && row.partial;
		if (error && form_one_line.vote(line))
			one_line_read(reader, line);
		else if (error && slice_starts(line, "if ") && scan_mentions_address(line))
			reader_refuse(
				reader, reader->line,
				"Postfix's if and endif are not read; write the rules without them");
		else if (error)
			reader_skip_line(reader, line, error);
		else if (row.blocks)
			add_row(&plain, &row);
		else
			reader_pass(reader, &row.scanned.entry);
		/* A try costs a second scan of the line that ends it, so failed ones get rarer. */
		if (!error && row.scanned.entry.family == BW_IPV4 && !pause--) {
			failures = read_simple_rows(&plain) ? 0 : MIN(failures + 1, PAUSE_ROWS_MAX);
			pause = failures / 2;
		}
	}
	for (size_t i = 0; i < LATER_COLUMNS; i++)
		column_judge(&plain.later[i], reader);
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
