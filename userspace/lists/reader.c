// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/param.h>

#include "lists/advice.h"
#include "lists/census.h"
#include "lists/syntax.h"

#define LINES_MAX 4000000000U
/* Rows may take this many bytes for each packed one before their repeats are counted. */
#define ROW_BYTES_A_PACKED_BYTE 16
#define ROW_BYTES_FREE (16 << 20)
/* Less than one takes, since it cannot yet show that it is no repeat. */
#define WAITING_ROW_BYTES 32
#define SHOWN_LINES 5
#define SHOWN_BYTES 80
#define TITLE_LINES_MAX 8
#define FOOTER_LINES_MAX 2

/* Advice goes in a refusal's format, where advice_for_section() finds it. */
#define NOT_ADDRESSES \
	"this is a hosts file or a list of names, not of addresses; give it with --text"
#define TOO_MANY_BAD "%" PRIu64 " of %" PRIu64 " lines are bad, which is over a tenth; "

const char reader_hosts_row[] = "a row of a hosts file";

void reader_say(struct reader *reader, enum notice notice, uint32_t line, const char *format, ...)
{
	const struct unpacker *file = &reader->source.file;
	AUTO_FREE char *fitted = NULL;
	char text[1024];
	va_list arguments;

	if (reader->refused)
		return;
	reader->refused = notice == NOTICE_FAILURE;
	fitted = advice_for_section(format, reader->options->section);
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), fitted, arguments);
	va_end(arguments);
	error_note(file->error, notice, "%s%s%.0u: %s", file->name, line ? ":" : "", line, text);
}

static void check_line_length(struct reader *reader, size_t length, uint32_t line)
{
	if (length > SOURCE_LINE_BYTES_MAX)
		reader_refuse(
			reader, line,
			"the line is longer than the limit of %d MiB; check that this is a list",
			SOURCE_LINE_MIB_MAX);
}

/* A few lines, repeated, pack into almost nothing and would fill the memory and the disk. */
static void check_repeats(struct reader *reader)
{
	const struct unpacker *file = &reader->source.file;
	const struct list *list = &reader->list;
	const uint64_t rows =
		list_count(list) + reader->summary.exceptions.rows + reader->waiting_rows;
	size_t bytes =
		list->text.count + list->remarks.count + reader->waiting_rows * WAITING_ROW_BYTES;

	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		bytes += list->items[type].count * item_size(type);
	if (file->bytes <= file->file_bytes ||
	    bytes < MAX(ROW_BYTES_FREE, 2 * reader->bytes_checked) ||
	    bytes / ROW_BYTES_A_PACKED_BYTE < file->file_bytes)
		return;
	reader->bytes_checked = bytes;
	if (list_count(list) - census_take(list).duplicates < rows / 2)
		reader_refuse(
			reader, 0,
			"it expands past the limit of %d MiB of rows that mostly repeat or do not block; if it is a list, unpack it first",
			ROW_BYTES_FREE >> 20);
}

void *reader_hold(struct reader *reader, struct vec *rows, size_t size)
{
	if (!(++reader->waiting_rows % 4096))
		check_repeats(reader);
	if (reader->refused)
		rows->count = 0;
	return vec_extend(rows, 1, size);
}

bool reader_fill(struct reader *reader)
{
	check_repeats(reader);
	check_line_length(reader, slice_length(reader->source.unread), reader->line + 1);
	if (list_count(&reader->list) > LIST_ENTRIES_MAX || reader->line > LINES_MAX)
		reader_refuse(reader, 0, "over the limit of %d entries or %u lines; split it",
			      LIST_ENTRIES_MAX, LINES_MAX);
	if (reader->refused || reader->source.ended)
		return false;
	reader->refused = source_fill(&reader->source);
	return !reader->refused;
}

bool reader_join(struct reader *reader, struct slice *line)
{
	struct vec *joined = &reader->joined;
	const uint32_t first = reader->line;
	bool continued;

	joined->count = 0;
	do {
		take_blanks(line);
		continued = !slice_empty(*line) && line->end[-1] == '\\';
		vec_append(joined, line->at, slice_length(*line) - continued, 1);
		check_line_length(reader, joined->count, first);
	} while (continued && reader_next_raw(reader, line));
	line->end = memset(vec_extend(joined, SLICE_PADDING, 1), 0, SLICE_PADDING);
	line->at = joined->items;
	reader->joined_lines = reader->line - first;
	reader->line = first;
	return !reader->refused;
}

bool sample_next(struct slice *sample, struct slice *line)
{
	while (!slice_empty(*sample)) {
		*line = trim_spaces(take_line(sample));
		if (!is_comment(*line))
			return true;
	}
	return false;
}

void reader_note_masked(struct reader *reader, const struct entry *entry)
{
	if (reader->options->strict)
		reader_refuse(
			reader, reader->line,
			"host bits are set; write the address alone, or %s for the whole prefix",
			entry_format(entry).text);
	else if (reader->summary.masked_entries++ < SHOWN_LINES)
		reader_warn(reader, reader->line, "host bits are set; read as %s",
			    entry_format(entry).text);
}

void reader_pass(struct reader *reader, const struct entry *entry)
{
	reader->good_lines++;
	reader_count(reader, &reader->summary.exceptions);
	if (entry && !entry->scope.protocol)
		remarks_add_exception(&reader->list, entry, reader->line);
	if (reader_allows(reader))
		reader_refuse(
			reader, reader->line,
			"an exception has no clear meaning in an allow file; list the allowed entries alone");
}

void reader_skip(struct reader *reader, struct slice text, const char *reason)
{
	const int shown = (int)MIN(slice_length(text), SHOWN_BYTES);
	const char *more = slice_length(text) > SHOWN_BYTES ? "..." : "";
	struct slice negated = text;

	if (reason != reader_hosts_row && scan_mentions_address(text)) {
		reader->unread_lines++;
	} else if (reason == scan_not_an_address && is_text_key(text)) {
		reason = "a name, and names are never resolved";
		reader->name_lines++;
	}
	reader->name_lines += reason == reader_hosts_row;
	if (take(&negated, "!") && scan_resembles_address(negated))
		reader_refuse(
			reader, reader->line,
			"\"%.*s%s\": the ! negates an address in a way that is not read; list the addresses to block alone",
			shown, text.at, more);
	if (is_markup(text))
		reader_refuse(reader, reader->line, "an HTML page starts here; check the download");
	if (reader->options->strict)
		reader_refuse(
			reader, reader->line,
			"\"%.*s%s\": %s; correct it, since an allow file can have no bad line",
			shown, text.at, more, reason);
	if (reader->summary.skipped_lines++ < SHOWN_LINES)
		reader_warn(reader, reader->line, "skipped \"%.*s%s\": %s", shown, text.at, more,
			    reason);
}

static bool is_one_word(struct slice line)
{
	if (!is_letter(slice_peek(line)))
		return false;
	for (const char *separator = " \t,;"; *separator; separator++)
		if (slice_find(line, *separator))
			return false;
	return true;
}

/* "[whitelist]", "allow:" or "== Trusted hosts ==". */
static bool is_allowing_heading(struct slice line)
{
	unsigned int words = 0;

	for (struct slice rest = line; !slice_empty(rest);)
		words += is_letter(slice_peek(take_word(&rest)));
	return (words <= 3 || line.end[-1] == ':' || line.end[-1] == ']') && label_allows(line);
}

void reader_skip_other(struct reader *reader, struct slice line)
{
	/* A title may name one address, but a run of such lines is a list in some other form. */
	const bool mentions = scan_mentions_address(line);
	const bool prose = is_prose(line) && !(mentions && reader->unread_lines);

	if (prose && !mentions && is_allowing_heading(line))
		reader_refuse(
			reader, reader->line,
			"the heading \"%.*s\" says not to block the addresses under it; give each section a file of its own",
			SLICE_ARGS(line));
	if (reader->footer_start != reader->good_lines) {
		reader->footer_start = reader->good_lines;
		reader->footer_lines = 0;
	}
	if (prose && !reader->good_lines)
		reader->title_lines++;
	else if (prose && !is_one_word(line))
		reader->footer_lines++;
	reader_skip(reader, line,
		    prose || mentions || scan_resembles_address(line) ? "not an entry" :
									scan_not_an_address);
}

/* A short title and footer were never meant to be entries, provided that something was. */
static uint64_t count_bad_lines(const struct reader *reader)
{
	uint64_t bad = reader->summary.skipped_lines;

	if (reader->good_lines && reader->title_lines <= TITLE_LINES_MAX)
		bad -= reader->title_lines;
	if (reader->footer_start == reader->good_lines && reader->footer_lines <= FOOTER_LINES_MAX)
		bad -= reader->footer_lines;
	return bad;
}

void reader_refuse_empty(struct reader *reader, const char *cause)
{
	if (reader->shows_addresses || reader->unread_lines)
		reader_refuse(
			reader, 0,
			"%s: its addresses are damaged, or stand in text that is not read, such as descriptions, URLs, log lines or the rules of an IDS or a router; write those to block one on each line",
			cause);
	else if (!reader->options->force)
		reader_refuse(reader, 0, "%s; check the file, or pass --force to take it as empty",
			      cause);
}

static void say_count(struct reader *reader, const struct row_count *count, const char *what)
{
	if (count->rows)
		reader_warn(reader, count->first_line,
			    "this row is taken as %s (%" PRIu64 " such row%s in all)", what,
			    count->rows, plural(count->rows));
}

void reader_judge(struct reader *reader)
{
	const struct read_summary *summary = &reader->summary;
	const uint64_t bad = count_bad_lines(reader), all = bad + reader->good_lines;
	const bool damaged = bad * 10 > all && !reader->options->force;

	if (damaged && reader->name_lines * 2 > bad)
		reader_refuse(reader, 0,
			      reader->good_lines ? NOT_ADDRESSES
				      ", or pass --force to take only its addresses" :
						   NOT_ADDRESSES);
	else if (!reader->good_lines && bad && reader->name_lines * 2 <= bad)
		reader_refuse_empty(reader, "no line is an entry");
	else if (damaged)
		reader_refuse(
			reader, 0,
			reader->unread_lines ? TOO_MANY_BAD
				"they hold addresses that would be left out, so correct them" :
					       TOO_MANY_BAD
				"check the file, or pass --force to take the rest",
			bad, all);
	if (summary->skipped_lines > SHOWN_LINES)
		reader_warn(reader, 0, "skipped %" PRIu64 " lines in all", summary->skipped_lines);
	if (summary->masked_entries > SHOWN_LINES)
		reader_warn(reader, 0, "cleared the host bits of %" PRIu64 " entries in all",
			    summary->masked_entries);
	if (reader->has_timeouts)
		reader_warn(
			reader, 0,
			"its timeouts are dropped, and a list's entries stay until the next load; `bloomwall add -` makes bans that expire");
	say_count(reader, &summary->networks,
		  "a network, by a length, a count or an end beside its address");
	say_count(reader, &summary->exceptions, "an exception, which does not block");
	if (summary->exceptions.rows && !list_count(&reader->list))
		reader_warn(reader, 0, "it blocks nothing: its rows say not to block");
}
