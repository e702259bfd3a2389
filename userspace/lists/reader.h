/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the reader of every form shares: lines in, entries out, and the account of bad lines. */
#pragma once

#include "lists/read.h"
#include "lists/remarks.h"
#include "lists/scan.h"
#include "lists/select.h"
#include "lists/source.h"
#include "lists/words.h"

struct reader {
	struct source source;
	struct list list;
	const struct read_options *options;
	struct read_summary summary;
	uint32_t line;
	bool refused; /* and said why. No more lines come. */

	uint64_t good_lines;
	uint64_t name_lines;   /* skipped lines that --text would take */
	uint64_t unread_lines; /* skipped lines that mention an address */
	uint64_t title_lines;  /* skipped words before the first entry */
	uint64_t footer_lines; /* skipped words since the last one */
	uint64_t footer_start; /* @good_lines when those began */

	bool shows_addresses;	/* in its first lines, outside comments */
	bool harmless_columns;	/* of a plain list, by their names */
	bool has_action_column; /* that --action-column names */
	bool has_timeouts;
	uint64_t waiting_rows;
	size_t bytes_checked; /* what the rows took when their repeats were last counted */
	struct selection selection;
	struct vec exceptions;
	struct vec joined;     /* bytes of a continued line */
	uint32_t joined_lines; /* that @line does not count yet */
};

/* Whether the file is read for addresses to allow. */
static inline bool reader_allows(const struct reader *reader)
{
	return reader->options->strict || reader->options->allows;
}

/* Says "FILE:LINE: ..." or, with @line 0, "FILE: ...". Nothing is said after a failure. */
void reader_say(struct reader *reader, enum notice notice, uint32_t line, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

#define reader_refuse(reader, ...) reader_say(reader, NOTICE_FAILURE, __VA_ARGS__)
#define reader_warn(reader, ...) reader_say(reader, NOTICE_WARNING, __VA_ARGS__)

/* Reads on, within the limits. False at the end, or if the file is refused. */
bool reader_fill(struct reader *reader);

/* Room for one more of the @rows that a form keeps until it has read on, within the limits. */
void *reader_hold(struct reader *reader, struct vec *rows, size_t size);

/* Takes a line from @text, without its line end. @newline is the first in it, or NULL. */
static inline struct slice take_line_to(struct slice *text, const char *newline)
{
	struct slice line = { text->at, newline ?: text->end };

	text->at = newline ? newline + 1 : text->end;
	line.end -= line.at < line.end && line.end[-1] == '\r';
	return line;
}

static inline struct slice take_line(struct slice *text)
{
	return take_line_to(text, slice_find(*text, '\n'));
}

/* The next line, byte for byte. It is valid until the next call. */
static inline bool reader_next_raw(struct reader *reader, struct slice *line)
{
	struct slice *unread = &reader->source.unread;
	const char *newline;

	while (!(newline = slice_find(*unread, '\n')) && reader_fill(reader))
		;
	if (reader->refused || slice_empty(*unread))
		return false;
	*line = take_line_to(unread, newline);
	reader->line++;
	return true;
}

/* The next line that is neither blank nor a comment, trimmed. */
static inline bool reader_next(struct reader *reader, struct slice *line)
{
	while (reader_next_raw(reader, line)) {
		*line = trim_spaces(*line);
		if (!is_comment(*line))
			return true;
	}
	return false;
}

bool reader_join(struct reader *reader, struct slice *line);

/* The same, where a backslash at the end continues a line. */
static inline bool reader_next_continued(struct reader *reader, struct slice *line)
{
	reader->line += reader->joined_lines;
	reader->joined_lines = 0;
	return reader_next(reader, line) && (line->end[-1] != '\\' || reader_join(reader, line));
}

/* Takes the next trimmed line that is no comment from @sample, a copy of the unread window. */
bool sample_next(struct slice *sample, struct slice *line);

void reader_note_masked(struct reader *reader, const struct entry *entry);

static inline void reader_add(struct reader *reader, const struct scanned *scanned)
{
	const struct entry *entry = &scanned->entry;
	const uint32_t first = entry->src.first.word[0], last = entry->src.last.word[0];

	reader->good_lines++;
	if (scanned->masked)
		reader_note_masked(reader, entry);
	if (entry->family != BW_IPV4 || entry->scope.protocol)
		list_add(&reader->list, entry, reader->line);
	else
		list_add_ipv4(&reader->list, first, last, reader->line);
}

/* Keeps @text, such as the comment that ends its line, for an entry that was just added. */
static inline void reader_remark(struct reader *reader, const struct scanned *scanned,
				 struct slice text)
{
	if (!slice_empty(text))
		remarks_add(&reader->list, scanned->entry.src.first.word[0],
			    scanned->entry.src.last.word[0], reader->line, text);
}

static inline void reader_count(const struct reader *reader, struct row_count *count)
{
	if (!count->rows++ || reader->line < count->first_line)
		count->first_line = reader->line;
}

/* Counts a sound row that says not to block @entry, which may be NULL. It cuts no other row. */
void reader_pass(struct reader *reader, const struct entry *entry);

/* Skips @text, which should have been an entry. */
void reader_skip(struct reader *reader, struct slice text, const char *reason);
/* Skips a line that is nothing like the form. It may be a title or a footer. */
void reader_skip_other(struct reader *reader, struct slice line);

/* Skips a @line in the way that fits the scanner's @error. */
static inline void reader_skip_line(struct reader *reader, struct slice line, const char *error)
{
	if (error == scan_not_an_address)
		reader_skip_other(reader, line);
	else
		reader_skip(reader, line, error);
}

extern const char reader_hosts_row[];

/* Refuses a file with no entry for @cause. --force takes it as empty, unless it shows addresses. */
void reader_refuse_empty(struct reader *reader, const char *cause);

/* Once all is read: refuses the file if too much of it was bad. */
void reader_judge(struct reader *reader);
