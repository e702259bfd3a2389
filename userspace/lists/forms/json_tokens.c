// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The window holds no NUL and is followed by some, which stop every scan. */
#include "lists/forms/json_tokens.h"

#include <sys/param.h>

#define TOKEN_MIB_MAX 1

/* No escape is shorter than what it stands for, so a string is decoded in place. */
static int overwrite(void *context, const unsigned char *decoded, size_t length)
{
	struct slice *text = context;

	text->end = mempcpy((char *)text->at, decoded, length);
	return true;
}

void json_start(struct json_tokens *tokens, struct reader *reader)
{
	static const yajl_callbacks callbacks = { .yajl_string = overwrite };
	struct slice *unread = &reader->source.unread, sample = *unread, first;

	*tokens = (struct json_tokens){ .reader = reader };
	tokens->decoder = must(yajl_alloc(&callbacks, NULL, &tokens->escaped));
	yajl_config(tokens->decoder, yajl_allow_multiple_values, 1);
	yajl_config(tokens->decoder, yajl_dont_validate_strings, 1);
	/* Comment lines of any style may come first. */
	if (!sample_next(&sample, &first))
		first.at = unread->end;
	for (reader->line = 1; unread->at < first.at; unread->at++)
		reader->line += *unread->at == '\n';
}

bool json_refuse(struct reader *reader)
{
	const char *const at = reader->source.unread.at;

	reader_refuse(reader, reader->line,
		      "the JSON is damaged or cut off at \"%.*s\"; download it again",
		      (int)MIN(strcspn(at, "\r\n"), 20), at);
	return false;
}

/* Whether the token that reaches to @end met the end of the window, which then has moved on. */
static inline bool read_on(struct reader *reader, const char *end)
{
	if (*end)
		return false;
	if (slice_length(reader->source.unread) > TOKEN_MIB_MAX << 20)
		reader_refuse(
			reader, reader->line,
			"a JSON value is longer than the limit of %d MiB; check that this is a list",
			TOKEN_MIB_MAX);
	return reader_fill(reader);
}

/* The end of the comment at @at, which is the window's end if it goes on; or @at if it is none. */
static const char *find_comment_end(const char *at)
{
	if (at[1] == '*')
		return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
	return at[1] == '/' || !at[1] ? strchrnul(at, '\n') : at;
}

char json_take_space(struct reader *reader)
{
	struct slice *unread = &reader->source.unread;

	while (!reader->refused) {
		const char *at = unread->at, *end;

		for (; *at == ' ' || (*at >= '\t' && *at <= '\r'); at++)
			reader->line += *at == '\n';
		unread->at = at;
		end = *at == '/' ? find_comment_end(at) : at;
		if (read_on(reader, end) || reader->refused)
			continue;
		if (end == at)
			return *at;
		for (; unread->at < end; unread->at++)
			reader->line += *unread->at == '\n';
	}
	return '\0';
}

/* @escape is the first backslash of @text. */
static bool decode(struct json_tokens *tokens, struct slice *text, char *escape)
{
	/* PHP writes every prefix as 192.0.2.0\/24. */
	if (escape[1] == '/' && json_find_mark(escape + 2) == text->end) {
		memmove(escape, escape + 1, --text->end - escape);
		return true;
	}
	tokens->escaped = *text;
	if (yajl_parse(tokens->decoder, (const unsigned char *)text->at - 1,
		       slice_length(*text) + 2))
		return false;
	*text = tokens->escaped;
	return true;
}

bool json_take_any_string(struct json_tokens *tokens, struct slice *text)
{
	struct reader *reader = tokens->reader;
	const char *escape, *end;

	do {
		escape = end = json_find_mark(reader->source.unread.at + 1);
		while (*end == '\\')
			end = json_find_mark(end + (end[1] ? 2 : 1));
	} while (read_on(reader, end));
	*text = (struct slice){ reader->source.unread.at + 1, end };
	if (reader->refused || *end != '"' ||
	    (escape < end && !decode(tokens, text, (char *)escape)))
		return json_refuse(reader);
	reader->source.unread.at = end + 1;
	return true;
}

static bool is_literal(struct slice text)
{
	if (is_letter(*text.at))
		return slice_is(text, "true") || slice_is(text, "false") || slice_is(text, "null");
	take(&text, "-");
	return is_digit(slice_peek(text)) && is_digit(text.end[-1]);
}

bool json_take_literal(struct reader *reader, struct slice *text)
{
	const char *end;

	do {
		end = reader->source.unread.at;
		while (is_digit(*end) || is_letter(*end) || *end == '.' || *end == '-' ||
		       *end == '+')
			end++;
	} while (read_on(reader, end));
	*text = (struct slice){ reader->source.unread.at, end };
	if (reader->refused || !is_literal(*text))
		return json_refuse(reader);
	reader->source.unread.at = end;
	if (*text->at == 'n')
		text->end = text->at;
	return true;
}
