// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The window holds no NUL and is followed by some, which stop every scan. */
#include "lists/forms/json_tokens.h"

#include <sys/param.h>
#include <yajl/yajl_parse.h>

#define TOKEN_MIB_MAX 1

void json_start(struct json_tokens *tokens, struct reader *reader)
{
	struct slice *unread = &reader->source.unread, sample = *unread, first;

	*tokens = (struct json_tokens){ .reader = reader };
	/* Comment lines of any style may come first. */
	if (!sample_next(&sample, &first))
		first.at = unread->end;
	for (reader->line = 1; unread->at < first.at; unread->at++)
		reader->line += *unread->at == '\n';
}

static bool refuse_damage(struct reader *reader)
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

/* Takes white space and comments. Returns the byte after them, or NUL at the end. */
static char take_space(struct reader *reader)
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

/* The same, but quick where there is one blank or none. */
static inline char peek(struct reader *reader)
{
	const char next = *(reader->source.unread.at += *reader->source.unread.at == ' ');

	return next > ' ' && next != '/' ? next : take_space(reader);
}

static inline bool take_mark(struct reader *reader, char mark)
{
	if (*reader->source.unread.at != mark && peek(reader) != mark)
		return false;
	reader->source.unread.at++;
	return true;
}

/* The first quote, backslash or control character from @at on. */
static inline const char *find_string_mark(const char *at)
{
	for (;; at += sizeof(block_t)) {
		const block_t block = block_at(at);
		const uint32_t marks =
			block_bits((block == '"') | (block == '\\') | ((block & -32) == 0));

		if (marks)
			return at + __builtin_ctz(marks);
	}
}

/* No escape is shorter than what it stands for. */
static int overwrite(void *context, const unsigned char *decoded, size_t length)
{
	struct slice *text = context;

	text->end = mempcpy((char *)text->at, decoded, length);
	return true;
}

/* Decodes in place the @text whose first backslash is @escape. */
static bool decode(struct slice *text, char *escape)
{
	static const yajl_callbacks callbacks = { .yajl_string = overwrite };
	yajl_handle decoder;
	yajl_status status;

	/* PHP writes every prefix as 192.0.2.0\/24. */
	if (escape[1] == '/' && find_string_mark(escape + 2) == text->end) {
		memmove(escape, escape + 1, --text->end - escape);
		return true;
	}
	decoder = must(yajl_alloc(&callbacks, NULL, text));
	yajl_config(decoder, yajl_dont_validate_strings, 1);
	status = yajl_parse(decoder, (const unsigned char *)text->at - 1, slice_length(*text) + 2);
	yajl_free(decoder);
	return status == yajl_status_ok;
}

static bool take_any_string(struct reader *reader, struct slice *text)
{
	const char *escape, *end;

	do {
		escape = end = find_string_mark(reader->source.unread.at + 1);
		while (*end == '\\')
			end = find_string_mark(end + (end[1] ? 2 : 1));
	} while (read_on(reader, end));
	*text = (struct slice){ reader->source.unread.at + 1, end };
	if (reader->refused || *end != '"' || (escape < end && !decode(text, (char *)escape)))
		return refuse_damage(reader);
	reader->source.unread.at = end + 1;
	return true;
}

static inline bool take_string(struct reader *reader, struct slice *text)
{
	text->at = reader->source.unread.at + 1;
	text->end = find_string_mark(text->at);
	if (*text->end != '"')
		return take_any_string(reader, text);
	reader->source.unread.at = text->end + 1;
	return true;
}

static bool is_literal(struct slice text)
{
	if (is_letter(*text.at))
		return slice_is(text, "true") || slice_is(text, "false") || slice_is(text, "null");
	take(&text, "-");
	return is_digit(slice_peek(text)) && is_digit(text.end[-1]);
}

static bool take_literal(struct reader *reader, struct slice *text)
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
		return refuse_damage(reader);
	reader->source.unread.at = end;
	if (*text->at == 'n')
		text->end = text->at;
	return true;
}

bool json_goes_on(struct json_tokens *tokens)
{
	return take_space(tokens->reader);
}

enum json_type json_take_value(struct json_tokens *tokens, struct slice *text)
{
	struct reader *reader = tokens->reader;
	char first;

	if (tokens->after_name && !take_mark(reader, ':') && !refuse_damage(reader))
		return JSON_REFUSED;
	first = peek(reader);
	tokens->after_name = false;
	if (first == '"')
		return take_string(reader, text) ? JSON_STRING : JSON_REFUSED;
	if (first != '{' && first != '[')
		return take_literal(reader, text) ? JSON_LITERAL : JSON_REFUSED;
	if (++tokens->depth > JSON_DEPTH_MAX) {
		reader_refuse(
			reader, reader->line,
			"the JSON is nested deeper than the limit of %d; check that this is a list",
			JSON_DEPTH_MAX);
		return JSON_REFUSED;
	}
	reader->source.unread.at++;
	return first == '{' ? JSON_OBJECT : JSON_ARRAY;
}

bool json_next(struct json_tokens *tokens, enum json_type container, bool first, struct slice *name)
{
	struct reader *reader = tokens->reader;

	if (reader->refused)
		return false;
	if (first || !take_mark(reader, ',')) {
		if (take_mark(reader, container == JSON_OBJECT ? '}' : ']')) {
			tokens->depth--;
			return false;
		}
		if (!first)
			return refuse_damage(reader);
	}
	if (container == JSON_ARRAY)
		return true;
	tokens->after_name = true;
	return peek(reader) == '"' ? take_string(reader, name) : refuse_damage(reader);
}
