/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tokens of JSON or JSON lines, in place in the reader's window. yajl's lexer alone takes
 * about as long as all of this reading, so it only decodes the strings that have escapes.
 */
#pragma once

#include <yajl/yajl_parse.h>

#include "lists/reader.h"

#define JSON_DEPTH_MAX 64

enum json_token {
	JSON_DONE, /* or refused */
	JSON_OBJECT,
	JSON_ARRAY,
	JSON_END,
	JSON_NAME,
	JSON_STRING,
	JSON_LITERAL, /* a number, true or false; or null, with no text */
};

/* What may come next. */
enum {
	DUE_VALUE = 1,
	DUE_NAME = 2,
	DUE_COLON = 4,
	DUE_COMMA = 8,
	DUE_END = 16,
};

struct json_tokens {
	struct reader *reader;
	uint32_t due;
	uint32_t depth;
	bool in_object[JSON_DEPTH_MAX + 1];
	yajl_handle decoder;
	struct vec decoded; /* bytes */
};

void json_tokens_start(struct json_tokens *tokens, struct reader *reader);
void json_tokens_free(struct json_tokens *tokens);

/* Takes the colon or the comma at @at, if one is due there. */
static inline const char *json_take_mark(struct json_tokens *tokens, const char *at)
{
	if (*at == ':' && tokens->due & DUE_COLON)
		tokens->due = DUE_VALUE;
	else if (*at == ',' && tokens->due & DUE_COMMA)
		tokens->due = tokens->in_object[tokens->depth] ? DUE_NAME : DUE_VALUE;
	else
		return at;
	while (*++at == ' ')
		;
	return at;
}

static inline void json_end_value(struct json_tokens *tokens, const char *after)
{
	tokens->due = tokens->depth ? DUE_COMMA | DUE_END : DUE_VALUE;
	tokens->reader->source.unread.at = json_take_mark(tokens, after);
}

static inline enum json_token json_end_string(struct json_tokens *tokens, const char *after)
{
	if (!(tokens->due & DUE_NAME)) {
		json_end_value(tokens, after);
		return JSON_STRING;
	}
	tokens->due = DUE_COLON;
	tokens->reader->source.unread.at = json_take_mark(tokens, after);
	return JSON_NAME;
}

/* One bit for each of the 16 bytes at @at that ends a string, escapes, or has no place in one. */
static inline uint32_t json_string_marks(const char *at)
{
	const block_t block = block_at(at);

	return block_bits((block == '"') | (block == '\\') | ((block & -32) == 0));
}

enum json_token json_tokens_next_any(struct json_tokens *tokens, struct slice *text);

/* @text is padded, and valid until the next call. The reader's line is the token's. */
static inline enum json_token json_tokens_next(struct json_tokens *tokens, struct slice *text)
{
	const char *const at = tokens->reader->source.unread.at, *end = at + 1;
	uint32_t marks;

	if (*at != '"' || !(tokens->due & (DUE_NAME | DUE_VALUE)))
		return json_tokens_next_any(tokens, text);
	while (!(marks = json_string_marks(end)))
		end += sizeof(block_t);
	end += __builtin_ctz(marks);
	if (*end != '"')
		return json_tokens_next_any(tokens, text);
	*text = (struct slice){ at + 1, end };
	return json_end_string(tokens, end + 1);
}
