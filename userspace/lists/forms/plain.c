// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An entry first on each line: plain lists, and DShield's and eMule's columns after it. */
#include "lists/forms/forms.h"

#define EMULE_BLOCKING_LEVEL_MAX 127

struct row {
	struct scanned scanned;
	struct slice rest;
	const struct form *form;
	bool blocks;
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

static bool starts_with_name(struct slice text)
{
	const struct slice word = slice_before(take_word(&text), '#');

	return is_host_name(word) || is_localhost_name(word);
}

static bool is_written_as_range(struct slice text, const struct entry *entry)
{
	return slice_find(text, '-') || (!span_is_host(&entry->src) && !slice_find(text, '/'));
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
	if (is_comment(*rest))
		return NULL;
	if (take_level(*rest, &level) &&
	    (levels || is_written_as_range((struct slice){ start, entry_end }, entry))) {
		row->form = &form_emule;
		row->blocks = level <= EMULE_BLOCKING_LEVEL_MAX;
		return NULL;
	}
	after = *rest;
	if (take(&after, ",") || take(&after, "|") || take(&after, ": "))
		return starts_with_address(slice_trim(after)) ? two_addresses : NULL;
	if (rest->at == entry_end)
		return scan_trailing_text;
	if (*rest->at == '/' || slice_starts(*rest, "->"))
		return "a blank splits the entry, or a flow lacks its tcp or udp";
	if (is_sink(entry) && starts_with_name(*rest))
		return reader_hosts_row;
	return starts_with_address(*rest) ? scan_second_address(row) : NULL;
}

static inline const char *scan_row(struct slice line, struct row *row, bool levels)
{
	const char *error;

	row->rest = line;
	row->form = &form_plain;
	row->blocks = true;
	error = scan_published(&row->rest, &row->scanned);
	if (error || slice_empty(row->rest))
		return error;
	return scan_columns(row, line.at, levels);
}

/* Lines that are one IPv4 address: nearly all of most large lists. */
static void read_bare_addresses(struct reader *reader)
{
	struct vec *hosts = &reader->list.items[SHAPE_HOST4];
	struct slice unread = reader->source.unread;
	uint32_t line = reader->line, addr;

	for (struct slice rest = unread; scan_ipv4(&rest, &addr); unread = rest) {
		if (!take(&rest, "\n") && !take(&rest, "\r\n"))
			break;
		*vec_push(hosts, struct item_host4) = (struct item_host4){ ++line, addr };
	}
	reader->good_lines += line - reader->line;
	reader->line = line;
	reader->source.unread = unread;
}

static void read_rows(struct reader *reader, bool levels)
{
	struct slice line;
	struct row row;

	while (reader_next(reader, &line)) {
		const char *error = scan_row(line, &row, levels);

		if (!error && levels && row.form != &form_emule && slice_peek(row.rest) == ',')
			error = "the eMule level is not a number";
		if (error == scan_not_an_address)
			reader_skip_other(reader, line);
		else if (error)
			reader_skip(reader, line, error);
		else if (row.blocks)
			reader_add(reader, &row.scanned);
		else
			reader_pass(reader);
		if (!error && row.blocks && !slice_empty(row.rest))
			remarks_add(&reader->list, &row.scanned.entry, reader->line, row.rest);
		if (!error && slice_length(line) < sizeof("255.255.255.255") &&
		    slice_empty(row.rest) &&
		    row.scanned.entry.src.first.word[0] == row.scanned.entry.src.last.word[0])
			read_bare_addresses(reader);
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

const struct form form_plain = { "plain", vote_plain, read_plain };
const struct form form_dshield = { "DShield", vote_dshield, read_plain };
const struct form form_emule = { "eMule", vote_emule, read_emule };
