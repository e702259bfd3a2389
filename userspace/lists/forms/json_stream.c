// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/json_stream.h"

#include <sys/param.h>

#define TOKEN_MIB_MAX 1

static void count_lines(struct json_stream *stream, const char *end)
{
	while (stream->counted < end &&
	       (stream->counted = memchr(stream->counted, '\n', end - stream->counted))) {
		stream->counted++;
		stream->reader->line++;
	}
	stream->counted = end;
}

uint32_t json_stream_line(struct json_stream *stream)
{
	if (stream->chunk)
		count_lines(stream, MAX(stream->counted,
					stream->chunk + yajl_get_bytes_consumed(stream->parser)));
	return stream->reader->line;
}

static void refuse_syntax(struct json_stream *stream)
{
	unsigned char *error = must(yajl_get_error(stream->parser, false, NULL, 0));

	reader_refuse(stream->reader, json_stream_line(stream),
		      "the JSON is damaged or cut off (%.*s); download it again",
		      (int)strcspn((const char *)error, "\n"), error);
	yajl_free_error(stream->parser, error);
}

static void parse_chunks(struct json_stream *stream)
{
	struct reader *reader = stream->reader;
	struct slice *unread = &reader->source.unread;
	size_t token_bytes = 0;

	do {
		const uint64_t tokens = stream->tokens;

		stream->chunk = stream->counted = unread->at;
		if (yajl_parse(stream->parser, (const unsigned char *)unread->at,
			       slice_length(*unread)))
			refuse_syntax(stream);
		count_lines(stream, unread->end);
		token_bytes = stream->tokens == tokens ? token_bytes + slice_length(*unread) : 0;
		if (token_bytes > TOKEN_MIB_MAX << 20)
			reader_refuse(
				reader, reader->line,
				"a JSON value is longer than the limit of %d MiB; check that this is a list",
				TOKEN_MIB_MAX);
		unread->at = unread->end;
	} while (reader_fill(reader));
	stream->chunk = NULL;
}

void json_stream_refuse_cut(const struct json_stream *stream)
{
	reader_refuse(stream->reader, 0, "the JSON is cut off; download it again");
}

void json_stream_parse(struct json_stream *stream, const yajl_callbacks *callbacks, void *context)
{
	struct reader *reader = stream->reader;
	struct slice *unread = &reader->source.unread, sample = *unread, first;

	/* Comments may come first. The line after them can be longer than any window. */
	if (!sample_next(&sample, &first))
		return;
	reader->line = 1;
	stream->counted = unread->at;
	unread->at = first.at;
	count_lines(stream, first.at);
	stream->parser = must(yajl_alloc(callbacks, NULL, context));
	yajl_config(stream->parser, yajl_allow_multiple_values, 1);
	yajl_config(stream->parser, yajl_allow_comments, 1);
	yajl_config(stream->parser, yajl_dont_validate_strings, 1);
	parse_chunks(stream);
	if (!reader->refused && yajl_complete_parse(stream->parser))
		json_stream_refuse_cut(stream);
	yajl_free(stream->parser);
}
