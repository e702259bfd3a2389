// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ban_stream.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "bans/crowdsec.h"
#include "base/text.h"

#define READ_BYTES (64 << 10)
#define BATCH_BYTES (8 << 20)
#define LINE_BYTES_MAX (64 << 10)
#define PAUSE_MILLISECONDS 10
#define BAD_LINES_SHOWN 20

static int fill(struct ban_stream *stream, struct error *error)
{
	struct pollfd input = { .fd = stream->fd, .events = POLLIN };
	struct vec *text = &stream->text;
	const uint64_t start = bw_now();

	text->count -= stream->consumed;
	if (text->count)
		memmove(text->items, (char *)text->items + stream->consumed, text->count);
	stream->consumed = 0;
	do {
		const ssize_t size = read(stream->fd, vec_extend(text, READ_BYTES, 1), READ_BYTES);

		if (size < 0)
			return error_fail(error, "cannot read %s: %m", stream->name);
		text->count -= READ_BYTES - size;
		stream->ended = !size;
	} while (!stream->ended && text->count < BATCH_BYTES && bw_now() - start < BW_SECOND / 4 &&
		 poll(&input, 1, PAUSE_MILLISECONDS) > 0);
	if (stream->ended)
		*vec_push(text, char) = '\n';
	return 0;
}

static void free_notes(struct ban_stream *stream)
{
	char **note;

	vec_for_each(note, &stream->notes)
		free(*note);
	vec_free(&stream->notes);
}

/* Escapes a note that would be refused, so that the ban is not. A byte may become four. */
static void tame_note(struct ban_stream *stream, struct ban *ban)
{
	if (ban_check_note(ban->note))
		ban->note = *vec_push(&stream->notes, char *) =
			text_escape(ban->note, MIN(strlen(ban->note), BAN_NOTE_MAX / 4));
}

static const char *parse_line(struct ban_stream *stream, char *line, struct ban *ban, bool *blank)
{
	const char *problem;

	line += bom_length(line);
	if (stream->crowdsec)
		problem = crowdsec_parse(line, ban, blank);
	else if (ipset_line_is(line))
		problem = ipset_line_parse(&stream->ipset, line, ban, blank);
	else
		return ban_parse(line, ban, blank);
	tame_note(stream, ban);
	return problem;
}

static void take_line(struct ban_stream *stream, char *line, size_t length, struct vec *bans,
		      struct error *error)
{
	struct ban ban = stream->defaults;
	const char *problem;
	bool blank = false;

	stream->line++;
	line[length] = '\0';
	if (stream->overlong || length > LINE_BYTES_MAX)
		problem = "the line is over 64 KiB";
	else
		problem = strlen(line) < length ? "the line is not text" :
						  parse_line(stream, line, &ban, &blank);
	stream->overlong = false;
	if (!problem && !blank)
		*vec_push(bans, struct ban) = ban;
	else if (problem && stream->bad_lines++ < BAD_LINES_SHOWN)
		error_set(error, "%s:%" PRIu64 ": %s: \"%.60s\"", stream->name, stream->line,
			  problem, line);
}

int ban_stream_read(struct ban_stream *stream, struct vec *bans, struct error *error)
{
	const uint64_t first_line = stream->line + 1;
	char *line, *newline;
	size_t left;

	bans->count = 0;
	free_notes(stream);
	if (stream->ended) {
		if (ipset_lines_check_choice(&stream->ipset, error))
			return -1;
		if (stream->bad_lines)
			error_set(error, "%s: %" PRIu64 " bad line%s in all", stream->name,
				  stream->bad_lines, plural(stream->bad_lines));
		return 0;
	}
	if (fill(stream, error))
		return -1;
	if (stream->duration)
		stream->defaults.until = bw_now() + stream->duration;
	line = stream->text.items;
	left = stream->text.count;
	for (; (newline = memchr(line, '\n', left)); line = newline + 1) {
		left -= newline + 1 - line;
		take_line(stream, line, newline - line, bans, error);
	}
	if (stream->ipset.second)
		return error_fail(
			error,
			"%s: ambiguous: \"%s\" is a second set of its family, and one may be a whitelist; choose with --set NAMES. Nothing from line %" PRIu64
			" on was applied",
			stream->name, stream->ipset.second, first_line);
	stream->overlong |= left > LINE_BYTES_MAX;
	stream->consumed = stream->text.count - (stream->overlong ? 0 : left);
	return 1;
}

void ban_stream_free(struct ban_stream *stream)
{
	free_notes(stream);
	ipset_lines_free(&stream->ipset);
	vec_free(&stream->text);
}
