// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* rbldnsd's zones of addresses, in which a prefix or a range may leave out octets. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"

/* "127.0.0", "127/8", "127.16-31" or "127.0.0.1-255". */
static const char *scan_short(struct slice word, struct scanned *out)
{
	struct bw_span *span = &out->entry.src;
	uint32_t number, step = 1, first;

	*out = (struct scanned){ .entry.family = BW_IPV4 };
	if (scan_ipv4(&word, &span->first.word[0]))
		span->last = span->first;
	else if (!scan_leading_octets(&word, out))
		return scan_not_an_address;
	first = span->first.word[0];
	step += span->last.word[0] - first;
	if (take(&word, "/") && scan_number(&word, 32, &number) && slice_empty(word)) {
		span->last = span->first;
		return scan_apply_length(out, number);
	}
	if (take(&word, "-") && scan_number(&word, 255, &number) && number >= first / step % 256)
		span->last.word[0] += (number - first / step % 256) * step;
	return slice_empty(word) && is_digit(word.end[-1]) ? NULL : scan_trailing_text;
}

void rbldnsd_refuse_short(struct reader *reader, struct slice line)
{
	struct scanned scanned;
	struct slice word;

	take(&line, "!");
	word = slice_before(take_word(&line), ':');
	if (reader->options->format || scan_short(word, &scanned) ||
	    !scan_whole_span(word, &scanned) || scanned.masked)
		return;
	/* With fewer than three octets it may be any number, and a last line may be cut off. */
	if (slice_find(word, '/') ||
	    (slice_find(word, '.') != memrchr(word.at, '.', slice_length(word)) &&
	     (slice_find(word, '-') || !reader->source.ended ||
	      !slice_empty(reader->source.unread))))
		reader_refuse(
			reader, reader->line,
			"ambiguous: \"%.*s\" may be a prefix or a range as rbldnsd shortens them; read it so with --format rbldnsd, or skip it with --format plain",
			SLICE_ARGS(word));
}

static void read_line(struct reader *reader, struct slice line)
{
	struct slice rest = line, word;
	const bool excepts = take(&rest, "!");
	const char *error = NULL;
	struct scanned scanned;

	if (*line.at == '$' || (*line.at == ':' && !slice_starts(line, "::")))
		return;
	take_blanks(&rest);
	word = take_word(&rest);
	if (scan_whole_span(word, &scanned))
		error = scan_short(slice_before(word, ':'), &scanned);
	if (error)
		reader_skip(reader, line, error);
	else
		exceptions_add_row(reader, &scanned, excepts ? ACTION_EXCEPT : ACTION_NONE,
				   REACH_WIDER);
}

static enum vote vote_rbldnsd(struct slice line)
{
	const struct slice first = take_word(&line);

	if (is_among(first, " soa ns ttl dataset timestamp maxrange4 ") && *first.at == '$')
		return VOTE_CERTAIN;
	if (*first.at == ':' && is_digit(first.at[1]) &&
	    slice_find((struct slice){ first.at + 1, first.end }, ':'))
		return VOTE_CERTAIN;
	return is_digit(*first.at) && slice_starts(line, ":127.") ? VOTE_CERTAIN : VOTE_NO;
}

const struct form form_rbldnsd = { .name = "rbldnsd",
				   .vote = vote_rbldnsd,
				   .read_line = read_line };
