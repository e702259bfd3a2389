// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ban_stream.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/message.h"

#define READ_BYTES (64 << 10)
#define BATCH_BYTES (8 << 20)
#define LINE_BYTES_MAX 4096
#define PAUSE_MILLISECONDS 10
#define BAD_LINES_SHOWN 20

static int fill(struct ban_stream *stream)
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
			return fail("cannot read %s: %m", stream->name);
		text->count -= READ_BYTES - size;
		stream->ended = !size;
	} while (!stream->ended && text->count < BATCH_BYTES && bw_now() - start < BW_SECOND / 4 &&
		 poll(&input, 1, PAUSE_MILLISECONDS) > 0);
	if (stream->ended)
		*vec_push(text, char) = '\n';
	return 0;
}

static void take_line(struct ban_stream *stream, char *line, size_t length, struct vec *bans)
{
	struct ban ban = stream->defaults;
	const char *problem;
	bool blank = false;

	stream->line++;
	line[length] = '\0';
	if (stream->overlong || length > LINE_BYTES_MAX)
		problem = "the line is over 4096 bytes";
	else
		problem = strlen(line) < length ? "the line is not text" :
						  ban_parse(line, &ban, &blank);
	stream->overlong = false;
	if (!problem && !blank)
		*vec_push(bans, struct ban) = ban;
	else if (problem && stream->bad_lines++ < BAD_LINES_SHOWN)
		say("%s:%" PRIu64 ": %s: \"%.60s\"", stream->name, stream->line, problem, line);
}

int ban_stream_read(struct ban_stream *stream, struct vec *bans)
{
	char *line, *newline;
	size_t left;

	bans->count = 0;
	if (stream->ended) {
		if (stream->bad_lines > BAD_LINES_SHOWN)
			say("%s: %" PRIu64 " bad lines in all", stream->name, stream->bad_lines);
		return 0;
	}
	if (fill(stream))
		return -1;
	if (stream->duration)
		stream->defaults.until = bw_now() + stream->duration;
	line = stream->text.items;
	left = stream->text.count;
	for (; (newline = memchr(line, '\n', left)); line = newline + 1) {
		left -= newline + 1 - line;
		take_line(stream, line, newline - line, bans);
	}
	stream->overlong |= left > LINE_BYTES_MAX;
	stream->consumed = stream->text.count - (stream->overlong ? 0 : left);
	return 1;
}

void ban_stream_free(struct ban_stream *stream)
{
	vec_free(&stream->text);
}
