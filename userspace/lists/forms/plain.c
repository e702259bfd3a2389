// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An entry first on each line: plain lists, and DShield's and eMule's columns after it. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"

#define EMULE_BLOCKING_LEVEL_MAX 127

struct row {
	struct scanned scanned;
	struct slice rest;
	const struct form *form;
	bool blocks; /* by its eMule level */
	enum verdict verdict;
	bool first_match; /* its verdict is Postfix's */
	bool partial;	  /* its address is some leading octets */
};

static const char two_addresses[] = "two addresses on one line";

/* Hosts files send names to these. */
static bool is_sink(const struct entry *entry)
{
	const uint32_t first = entry->src.first.word[0];

	if (entry->family == BW_IPV4)
		return (!first || first >> 24 == 127 || first == UINT32_MAX) &&
		       span_is_host(&entry->src);
	return addr_number(&entry->src.last, BW_IPV6) <= 1;
}

static bool take_level(struct slice text, uint32_t *level)
{
	if (!take(&text, ","))
		return false;
	take_blanks(&text);
	if (!scan_number(&text, UINT32_MAX, level))
		return false;
	take_blanks(&text);
	return is_comment(text) || *text.at == ',';
}

/* A second address is a netmask, or the end of a DShield block if its prefix length follows. */
static const char *scan_second_address(struct row *row)
{
	struct entry *entry = &row->scanned.entry;
	struct slice rest = row->rest;
	uint32_t second, length;

	if (entry->family != BW_IPV4 || !span_is_host(&entry->src) || !scan_ipv4(&rest, &second) ||
	    !(take_blanks(&rest) || is_comment(rest)))
		return two_addresses;
	if (second >> 24 == 255)
		return scan_apply_netmask(&row->scanned, second);
	entry->src.last.word[0] = second;
	if (!scan_number(&rest, 32, &length) || !(take_blanks(&rest) || is_comment(rest)) ||
	    span_prefix_length(&entry->src, BW_IPV4) != (int)length)
		return two_addresses;
	row->form = &form_dshield;
	return NULL;
}

static bool starts_with_address(struct slice text)
{
	struct bw_addr addr;
	uint32_t ipv4;

	return scan_may_be_address(text) && (scan_ipv4(&text, &ipv4) || scan_ipv6(&text, &addr));
}

static inline bool is_count(struct slice text)
{
	uint32_t count;

	return scan_number(&text, UINT32_MAX, &count) && slice_empty(text);
}

static bool starts_with_name(struct slice text)
{
	const struct slice word = slice_before(take_word(&text), '#');

	return is_host_name(word) || is_localhost_name(word);
}

static bool is_written_as_range(struct slice text, const struct entry *entry)
{
	return slice_find(text, '-') || (!span_is_host(&entry->src) && !slice_find(text, '/'));
}

/* Without its quotes, brackets or closing ;. */
static struct slice bare_word(struct slice word)
{
	word = slice_before(word, ';');
	if (slice_length(word) > 2 && !is_letter(*word.at) && strchr("\"'([", *word.at))
		return (struct slice){ word.at + 1, word.end - 1 };
	return word;
}

/*
 * The verdict is the word after the entry, or the last one after counts, dates and codes. A name
 * such as "Trusted Networks" starts with one, but has one capital.
 */
static void scan_verdict(struct row *row)
{
	struct slice rest = row->rest, word = take_word(&rest);
	const bool capitals = slice_length(word) > 1 && is_letter(word.at[1]) && word.at[1] <= 'Z';

	if (slice_is(word, "0;") || (slice_is(word, "0") && slice_is(rest, ";"))) {
		row->verdict = VERDICT_EXCEPT;
		return;
	}
	row->verdict = verdict_of(bare_word(word));
	row->first_match = row->verdict == VERDICT_OK || (row->verdict && (*word.at | 0x20) == 'p');
	if (is_comment(rest) || (row->verdict && capitals) ||
	    (row->verdict >= VERDICT_OK && *word.at >= 'a' && !slice_is(word, "pass")))
		return;
	if (capitals && is_postfix_detour(word)) {
		row->verdict = VERDICT_EXCEPT;
		row->first_match = true;
		return;
	}
	while (!is_comment(rest) && (!is_letter(*word.at) || slice_length(word) <= 2))
		word = take_word(&rest);
	row->verdict = is_comment(rest) && verdict_of(bare_word(word)) == VERDICT_ALLOW ?
			       VERDICT_ALLOW :
			       VERDICT_NONE;
}

/* "except 192.0.2.7", or what may be the end of a range after a word that is not known. */
static bool joins_second_address(const struct row *row)
{
	const struct entry *entry = &row->scanned.entry;
	struct slice rest = row->rest;
	const struct slice word = take(&rest, "!") ? slice_of("and") : take_word(&rest);
	struct scanned second;

	if (slice_is(word, "-") && (slice_is(rest, "255") || slice_is(rest, "254")))
		return (entry->src.first.word[0] & 0xff) <= 1;
	if (!scan_may_be_address(rest) || scan_span(&rest, &second))
		return false;
	return slice_is(word, "and") || slice_is_any_case(word, "except") ||
	       (!is_letter(*word.at) && !is_digit(*word.at)) ||
	       second.entry.src.first.word[0] >> 16 == entry->src.first.word[0] >> 16;
}

/* "netmask 255.255.255.0" or "prefixlen 24". */
static bool scan_named_length(struct row *row)
{
	struct slice rest = row->rest;
	const char first = *rest.at | 0x20;

	return (first == 'm' || first == 'n' || first == 'p' || first == 'c') &&
	       role_of(take_word(&rest)) == ROLE_LENGTH && is_digit(slice_peek(rest)) &&
	       (row->rest = rest, true);
}

/* A number after a range and a comma is an eMule level. With @levels, it is after any entry. */
static const char *scan_columns(struct row *row, const char *start, bool levels)
{
	const struct entry *entry = &row->scanned.entry;
	const char *const entry_end = row->rest.at;
	struct slice *rest = &row->rest, after;
	uint32_t level;

	take_blanks(rest);
	*rest = trim_spaces(*rest);
	after = *rest;
	if (rest->at == entry_end && take(&after, ";") && starts_with_address(after))
		return two_addresses;
	if (is_comment(*rest))
		return NULL;
	if (take_level(*rest, &level) &&
	    (levels || is_written_as_range((struct slice){ start, entry_end }, entry))) {
		row->form = &form_emule;
		row->blocks = level <= EMULE_BLOCKING_LEVEL_MAX;
		return NULL;
	}
	if (take(&after, ",") || take(&after, "|") || take(&after, ": ")) {
		after = slice_trim(after);
		row->verdict = verdict_of(slice_trim(slice_before(after, *rest->at)));
		return starts_with_address(after) || slice_peek(after) == '/' ? two_addresses :
										NULL;
	}
	if (rest->at == entry_end)
		return scan_trailing_text;
	if (*rest->at == '/' || slice_starts(*rest, "->"))
		return "a blank splits the entry, or a flow lacks its tcp or udp";
	if (is_sink(entry) && starts_with_name(*rest))
		return reader_hosts_row;
	if (starts_with_address(*rest))
		return scan_second_address(row);
	if (scan_named_length(row))
		return field_extend(&row->scanned, ROLE_LENGTH, take_word(rest));
	if (joins_second_address(row))
		return two_addresses;
	scan_verdict(row);
	return NULL;
}

/* Postfix's "192.0.2 REJECT". */
static const char *scan_partial_row(struct slice line, struct row *row)
{
	row->rest = line;
	if (!slice_find(take_word(&line), '.') || !scan_leading_octets(&row->rest, &row->scanned) ||
	    !take_blanks(&row->rest) || slice_empty(row->rest))
		return scan_not_an_address;
	scan_verdict(row);
	row->partial = true;
	return row->verdict ? NULL : scan_not_an_address;
}

/* The entry comes after a !, a verdict, or the count that `uniq -c` writes. */
static const char *scan_led_row(struct slice line, struct row *row)
{
	uint32_t count;

	row->rest = line;
	if (scan_number(&row->rest, UINT32_MAX, &count)) {
		if (!take(&row->rest, " "))
			return scan_partial_row(line, row);
		take_blanks(&row->rest);
		line = row->rest;
		if (scan_published(&row->rest, &row->scanned))
			return scan_not_an_address;
		return scan_columns(row, line.at, false);
	}
	row->verdict = take(&row->rest, "!") ? VERDICT_EXCEPT : verdict_of(take_word(&row->rest));
	take_blanks(&row->rest);
	if (!row->verdict || scan_published(&row->rest, &row->scanned))
		return scan_not_an_address;
	take_blanks(&row->rest);
	/* "deny ADDRESS;" is nginx's. */
	return is_comment(row->rest) && (slice_peek(row->rest) != ';' || *line.at == '!') ?
		       NULL :
		       scan_not_an_address;
}

static inline const char *scan_row(struct slice line, struct row *row, bool levels)
{
	const char *error;

	row->rest = line;
	row->form = &form_plain;
	row->blocks = true;
	row->verdict = VERDICT_NONE;
	row->first_match = row->partial = false;
	error = scan_published(&row->rest, &row->scanned);
	if (error == scan_not_an_address)
		return scan_led_row(line, row);
	if (error || slice_empty(row->rest))
		return error;
	return scan_columns(row, line.at, levels);
}

/* Takes the "/24" or "-192.0.2.9" after @first, if it is sound. */
static inline bool take_simple_end(struct slice *text, uint32_t first, uint32_t *last)
{
	uint32_t length, host_bits;

	*last = first;
	if (take(text, "-"))
		return scan_ipv4(text, last) && *last >= first;
	if (!take(text, "/"))
		return true;
	if (!scan_number(text, 32, &length))
		return false;
	host_bits = (uint64_t)UINT32_MAX >> length;
	*last |= host_bits;
	return !(first & host_bits);
}

/* Takes the end of a line, and a count or a comment before it. */
static inline bool take_simple_tail(struct slice *text, struct slice *comment)
{
	const char *newline;
	uint32_t count;

	if (take_blanks(text) && !scan_number(text, UINT32_MAX, &count) &&
	    (*text->at == '#' || *text->at == ';')) {
		newline = slice_find(*text, '\n');
		*comment = take_line(text, newline);
		return newline;
	}
	return take(text, "\n") || take(text, "\r\n");
}

/* Lines of IPv4 with nothing that could change their meaning: nearly all of most large lists. */
static void read_simple_rows(struct reader *reader)
{
	struct list *list = &reader->list;
	struct slice unread = reader->source.unread;
	uint32_t line = reader->line, first, last;

	for (struct slice rest = unread; scan_ipv4(&rest, &first); unread = rest) {
		struct slice comment = { 0 };

		if (take(&rest, "\n")) {
			list_add_host4(list, first, ++line);
			continue;
		}
		if (!take_simple_end(&rest, first, &last) || !take_simple_tail(&rest, &comment))
			break;
		reader_add_ipv4(reader, first, last, ++line);
		if (comment.at)
			remarks_add(list, &(struct entry){ .src = { { { first } }, { { last } } } },
				    line, comment);
	}
	reader->good_lines += line - reader->line;
	reader->line = line;
	reader->source.unread = unread;
}

/* A table of Postfix's with leading octets is a hash, in which the longest match wins. */
static void add_row(struct reader *reader, const struct row *row, bool is_hash)
{
	const struct slice rest = row->rest;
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

static void read_rows(struct reader *reader, bool levels)
{
	bool is_hash = false;
	struct slice line;
	struct row row;

	while (reader_next(reader, &line)) {
		const char *error = scan_row(line, &row, levels);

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
			reader_pass(reader);
		if (!error && row.scanned.entry.family == BW_IPV4 &&
		    !row.scanned.entry.scope.protocol &&
		    (is_comment(row.rest) || is_count(row.rest)))
			read_simple_rows(reader);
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

	return !scan_row(line, &row, false) && row.form == &form_emule;
}

static enum vote vote_dshield(struct slice line)
{
	struct row row;

	return !scan_row(line, &row, false) && row.form == &form_dshield;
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
	const char *error = scan_row(line, &row, false);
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
