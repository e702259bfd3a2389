// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The window holds no NUL and is followed by some, which stop every scan. */
#include "lists/forms/json_tokens.h"

#define TOKEN_MIB_MAX 1

static int keep_decoded(void *decoded, const unsigned char *bytes, size_t length)
{
	char *copy = vec_extend(decoded, length + SLICE_PADDING, 1);

	memset(mempcpy(copy, bytes, length), 0, SLICE_PADDING);
	return true;
}

void json_tokens_start(struct json_tokens *tokens, struct reader *reader)
{
	static const yajl_callbacks callbacks = { .yajl_string = keep_decoded };
	struct slice *unread = &reader->source.unread, sample = *unread, first;

	*tokens = (struct json_tokens){ .reader = reader, .due = DUE_VALUE };
	tokens->decoder = must(yajl_alloc(&callbacks, NULL, &tokens->decoded));
	yajl_config(tokens->decoder, yajl_allow_multiple_values, 1);
	yajl_config(tokens->decoder, yajl_dont_validate_strings, 1);
	/* Comment lines of any style may come first. */
	if (!sample_next(&sample, &first))
		first.at = unread->end;
	for (reader->line = 1; unread->at < first.at; unread->at++)
		reader->line += *unread->at == '\n';
}

void json_tokens_free(struct json_tokens *tokens)
{
	yajl_free(tokens->decoder);
	vec_free(&tokens->decoded);
}

static enum json_token refuse_damage(struct reader *reader, const char *at)
{
	reader_refuse(reader, reader->line,
		      "the JSON is damaged or cut off at \"%.*s\"; download it again",
		      (int)strnlen(at, strcspn(at, "\r\n") < 20 ? strcspn(at, "\r\n") : 20), at);
	return JSON_DONE;
}

/* The quote that ends a string, or the control character at which it breaks off. */
static inline const char *find_quote(const char *at, bool *escaped)
{
	for (;;) {
		const uint32_t marks = json_string_marks(at);

		at += __builtin_ctz(marks | 1U << sizeof(block_t));
		if (!marks)
			continue;
		if (*at != '\\')
			return at;
		*escaped = true;
		at += at[1] ? 2 : 1;
	}
}

static bool decode(struct json_tokens *tokens, struct slice *text)
{
	char *const escape = (char *)block_find(*text, '\\', '\\');
	const struct slice after = { escape + 2, text->end };

	/* PHP writes every prefix as 192.0.2.0\/24. */
	if (escape[1] == '/' && block_find(after, '\\', '\\') == after.end) {
		memmove(escape, escape + 1, --text->end - escape);
		return true;
	}
	tokens->decoded.count = 0;
	if (yajl_parse(tokens->decoder, (const unsigned char *)text->at - 1,
		       slice_length(*text) + 2))
		return false;
	text->at = tokens->decoded.items;
	text->end = text->at + tokens->decoded.count - SLICE_PADDING;
	return true;
}

static inline const char *find_literal_end(const char *at)
{
	while (is_digit(*at) || is_letter(*at) || *at == '.' || *at == '-' || *at == '+')
		at++;
	return at;
}

static bool is_literal(struct slice text)
{
	if (is_letter(*text.at))
		return slice_is(text, "true") || slice_is(text, "false") || slice_is(text, "null");
	take(&text, "-");
	return is_digit(slice_peek(text)) && is_digit(text.end[-1]);
}

/* The end of the comment at @at, which is the window's end if it goes on; or NULL if it is none. */
static const char *find_comment_end(const char *at)
{
	if (at[1] == '*')
		return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
	return at[1] == '/' || !at[1] ? strchrnul(at, '\n') : NULL;
}

/* Reads on, and keeps the token that starts at @at. False if the file has no more. */
static bool read_on(struct reader *reader, const char **at)
{
	bool filled;

	reader->source.unread.at = *at;
	if (slice_length(reader->source.unread) > TOKEN_MIB_MAX << 20)
		reader_refuse(
			reader, reader->line,
			"a JSON value is longer than the limit of %d MiB; check that this is a list",
			TOKEN_MIB_MAX);
	filled = reader_fill(reader);
	*at = reader->source.unread.at;
	return filled;
}

static inline enum json_token take_bracket(struct json_tokens *tokens, const char *at)
{
	const bool object = *at == '{' || *at == '}';

	tokens->reader->source.unread.at = at + 1;
	if (*at == '}' || *at == ']') {
		if (!(tokens->due & DUE_END) || tokens->in_object[tokens->depth--] != object)
			return refuse_damage(tokens->reader, at);
		json_end_value(tokens, at + 1);
		return JSON_END;
	}
	if (tokens->depth == JSON_DEPTH_MAX)
		reader_refuse(
			tokens->reader, tokens->reader->line,
			"the JSON is nested deeper than the limit of %d; check that this is a list",
			JSON_DEPTH_MAX);
	if (tokens->depth == JSON_DEPTH_MAX || !(tokens->due & DUE_VALUE))
		return refuse_damage(tokens->reader, at);
	tokens->in_object[++tokens->depth] = object;
	tokens->due = DUE_END | (object ? DUE_NAME : DUE_VALUE);
	return object ? JSON_OBJECT : JSON_ARRAY;
}

static enum json_token take_string(struct json_tokens *tokens, struct slice *text, bool escaped)
{
	const char *const start = text->at - 1, *const after = text->end + 1;

	if (*text->end != '"' || !(tokens->due & (DUE_NAME | DUE_VALUE)) ||
	    (escaped && !decode(tokens, text)))
		return refuse_damage(tokens->reader, start);
	return json_end_string(tokens, after);
}

static inline enum json_token take_literal(struct json_tokens *tokens, struct slice *text)
{
	if (!(tokens->due & DUE_VALUE) || !is_literal(*text))
		return refuse_damage(tokens->reader, text->at);
	json_end_value(tokens, text->end);
	if (*text->at == 'n')
		text->end = text->at;
	return JSON_LITERAL;
}

enum json_token json_tokens_next_any(struct json_tokens *tokens, struct slice *text)
{
	struct reader *reader = tokens->reader;
	const char *at = reader->source.unread.at, *end;
	bool escaped = false;

	for (;;) {
		if (*at == '"') {
			*text = (struct slice){ at + 1, find_quote(at + 1, &escaped) };
			if (*text->end || !read_on(reader, &at))
				return reader->refused ? JSON_DONE :
							 take_string(tokens, text, escaped);
		} else if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
			reader->line += *at++ == '\n';
			while (*at == ' ')
				at++;
		} else if ((*at | 0x20) == '{' || (*at | 0x20) == '}') {
			return take_bracket(tokens, at);
		} else if ((end = json_take_mark(tokens, at)) > at) {
			at = end;
		} else if (*at == '/' && (end = find_comment_end(at))) {
			if (!*end && read_on(reader, &at))
				continue;
			for (; !reader->refused && at < end; at++)
				reader->line += *at == '\n';
			if (reader->refused)
				return JSON_DONE;
		} else {
			*text = (struct slice){ at, find_literal_end(at) };
			if (!*text->end && read_on(reader, &at))
				continue;
			if (reader->refused || (!*at && !tokens->depth))
				return JSON_DONE;
			return take_literal(tokens, text);
		}
	}
}
