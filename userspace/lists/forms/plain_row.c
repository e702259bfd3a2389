// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/plain_row.h"

#define EMULE_BLOCKING_LEVEL_MAX 127

static const char two_addresses[] = "two addresses on one line";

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
static const char *scan_second_address(struct row *row, uint32_t second, struct slice rest)
{
	struct entry *entry = &row->scanned.entry;
	uint32_t length;

	if (entry->family != BW_IPV4 || !span_is_host(&entry->src) ||
	    !(take_blanks(&rest) || is_comment(rest)))
		return two_addresses;
	row->widened = second >> 24 == 255;
	if (row->widened)
		return scan_apply_netmask(&row->scanned, second);
	entry->src.last.word[0] = second;
	if (!scan_number(&rest, 32, &length) || !(take_blanks(&rest) || is_comment(rest)) ||
	    span_prefix_length(&entry->src, BW_IPV4) != (int)length)
		return two_addresses;
	row->form = &form_dshield;
	return NULL;
}

static inline bool starts_with_address(struct slice text)
{
	return scan_may_be_address(text) && scan_skip_address(&text);
}

static bool is_written_as_range(struct slice text, const struct entry *entry)
{
	return slice_find(text, '-') || (!span_is_host(&entry->src) && !slice_find(text, '/'));
}

/* "except 192.0.2.7", or what may be the end of a range after a word that is not known. */
static bool joins_second_address(const struct entry *entry, struct slice word, struct slice rest)
{
	struct scanned second;

	if (*word.at == '!') {
		rest.at = word.at + 1;
		word = slice_of("and");
	}
	if (slice_is(word, "-") && (slice_is(rest, "255") || slice_is(rest, "254")))
		return (entry->src.first.word[0] & 0xff) <= 1;
	if (!scan_may_be_address(rest) || scan_span(&rest, &second))
		return false;
	return slice_is(word, "and") || slice_is_any_case(word, "except") ||
	       (!is_letter(*word.at) && !is_digit(*word.at)) ||
	       second.entry.src.first.word[0] >> 16 == entry->src.first.word[0] >> 16;
}

const char *row_scan_words(struct row *row, struct slice words)
{
	const struct entry *entry = &row->scanned.entry;
	struct slice word;
	uint32_t second;

	if (is_sink(entry) && starts_with_name(words))
		return reader_hosts_row;
	if (scan_may_be_address(words) && scan_ipv4(&words, &second))
		return scan_second_address(row, second, words);
	if (starts_with_address(words))
		return two_addresses;
	word = block_take_word(&words);
	/* "netmask 255.255.255.0" or "prefixlen 24". */
	if (is_letter(*word.at) && (is_digit(*words.at) || *words.at == '\xef') &&
	    !slice_empty(words) && is_length_label(word)) {
		struct scanned wide = row->scanned;
		struct slice rest = words;
		const struct slice length = take_word(&rest);
		const char *error = field_extend(&wide, ROLE_LENGTH, length);

		/* After an address that starts no such network, "mask 8" is free text. */
		if (field_is_mask(length) || (!error && !wide.masked)) {
			row->scanned = wide;
			row->columns = row->rest = rest;
			row->widened = true;
			return error;
		}
	}
	if ((*word.at == '!' || *word.at == '-' || scan_may_be_address(words)) &&
	    joins_second_address(entry, word, words))
		return two_addresses;
	row->columns = (struct slice){ word.at, words.end };
	return NULL;
}

/* A number after a range and a comma is an eMule level. */
static const char *scan_columns(struct row *row, const char *start, bool levels)
{
	const struct entry *entry = &row->scanned.entry;
	const char *const entry_end = row->rest.at;
	struct slice *rest = &row->rest, after = { entry_end, rest->end };
	uint32_t level;

	if (take(&after, ";"))
		return starts_with_address(after) ? two_addresses : NULL;
	take_blanks(&after);
	*rest = after = trim_spaces(after);
	if (is_comment(*rest))
		return NULL;
	if (take_level(*rest, &level) &&
	    (levels || is_written_as_range((struct slice){ start, entry_end }, entry))) {
		row->form = &form_emule;
		row->blocks = level <= EMULE_BLOCKING_LEVEL_MAX;
		return NULL;
	}
	if (take(&after, ",") || take(&after, "|") || take(&after, ": ")) {
		take_blanks(&after);
		row->columns = after;
		row->delimiter = *rest->at;
		return starts_with_address(after) || slice_peek(after) == '/' ? two_addresses :
										NULL;
	}
	if (rest->at == entry_end)
		return scan_trailing_text;
	if (*rest->at == '/' || slice_starts(*rest, "->"))
		return "a blank splits the entry, or a flow lacks its tcp or udp";
	return row_scan_words(row, after);
}

/* Postfix's "192.0.2 REJECT". */
static const char *scan_partial_row(struct slice line, struct row *row)
{
	row->rest = line;
	if (!slice_find(take_word(&line), '.') || !scan_leading_octets(&row->rest, &row->scanned) ||
	    !take_blanks(&row->rest) || slice_empty(row->rest))
		return scan_not_an_address;
	row->columns = line = row->rest;
	row->partial = true;
	return action_of(take_word(&line)) ? NULL : scan_not_an_address;
}

/* The entry comes after a !, an action, or the count that `uniq -c` writes. */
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
	row->action = take(&row->rest, "!") ? ACTION_EXCEPT : action_of(take_word(&row->rest));
	take_blanks(&row->rest);
	if (!row->action || scan_published(&row->rest, &row->scanned))
		return scan_not_an_address;
	take_blanks(&row->rest);
	/* "deny ADDRESS;" is nginx's. */
	return is_comment(row->rest) && (slice_peek(row->rest) != ';' || *line.at == '!') ?
		       NULL :
		       scan_not_an_address;
}

const char *row_scan(struct slice line, struct row *row, bool levels)
{
	const char *error;

	row_start(row, line);
	error = scan_published(&row->rest, &row->scanned);
	if (error == scan_not_an_address)
		return scan_led_row(line, row);
	if (error || slice_empty(row->rest))
		return error;
	return scan_columns(row, line.at, levels);
}
