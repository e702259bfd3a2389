/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tokens of JSON or JSON lines, in place in the reader's window. yajl's lexer alone takes
 * about as long as all of this reading, so it only decodes the strings that have escapes.
 * A token's text is padded, and valid until the next call. The reader's line is the token's.
 */
#pragma once

#include <yajl/yajl_parse.h>

#include "lists/reader.h"

#define JSON_DEPTH_MAX 64

enum json_type {
	JSON_REFUSED,
	JSON_OBJECT,
	JSON_ARRAY,
	JSON_STRING,
	JSON_LITERAL, /* a number, true or false; or null, with no text */
};

struct json_tokens {
	struct reader *reader;
	uint32_t depth;
	bool after_name;
	yajl_handle decoder;  /* the caller frees it */
	struct slice escaped; /* the string that it is decoding */
};

static inline bool json_is_container(enum json_type type)
{
	return type == JSON_OBJECT || type == JSON_ARRAY;
}

void json_start(struct json_tokens *tokens, struct reader *reader);

/* Takes white space and comments. Returns the byte after them, or NUL at the end. */
char json_take_space(struct reader *reader);

/* Each returns false if the file is refused. */
bool json_refuse(struct reader *reader);
bool json_take_any_string(struct json_tokens *tokens, struct slice *text);
bool json_take_literal(struct reader *reader, struct slice *text);

/* As json_take_space(), but quick where there is one blank or line end, or none. */
static inline char json_peek(struct reader *reader)
{
	const char *at = reader->source.unread.at;

	if (*at == ' ' || *at == '\n') {
		reader->line += *at == '\n';
		reader->source.unread.at = ++at;
	}
	return *at > ' ' && *at != '/' ? *at : json_take_space(reader);
}

static inline bool json_take(struct reader *reader, char mark)
{
	if (*reader->source.unread.at != mark && json_peek(reader) != mark)
		return false;
	reader->source.unread.at++;
	return true;
}

/* The first quote, backslash or control character from @at on. */
static inline const char *json_find_mark(const char *at)
{
	for (;; at += sizeof(block_t)) {
		const block_t block = block_at(at);
		const uint32_t marks =
			block_bits((block == '"') | (block == '\\') | ((block & -32) == 0));

		if (marks)
			return at + __builtin_ctz(marks);
	}
}

static inline bool json_take_string(struct json_tokens *tokens, struct slice *text)
{
	struct slice *unread = &tokens->reader->source.unread;

	*text = (struct slice){ unread->at + 1, json_find_mark(unread->at + 1) };
	if (*text->end != '"')
		return json_take_any_string(tokens, text);
	unread->at = text->end + 1;
	return true;
}

/* Takes a value, or the opening of a container, whose values json_next() then leads to. */
static ALWAYS_INLINE enum json_type json_take_value(struct json_tokens *tokens, struct slice *text)
{
	struct reader *reader = tokens->reader;
	char first;

	if (tokens->after_name && !json_take(reader, ':') && !json_refuse(reader))
		return JSON_REFUSED;
	tokens->after_name = false;
	first = json_peek(reader);
	if (first == '"')
		return json_take_string(tokens, text) ? JSON_STRING : JSON_REFUSED;
	if (first != '{' && first != '[')
		return json_take_literal(reader, text) ? JSON_LITERAL : JSON_REFUSED;
	reader->source.unread.at++;
	if (++tokens->depth <= JSON_DEPTH_MAX)
		return first == '{' ? JSON_OBJECT : JSON_ARRAY;
	reader_refuse(reader, reader->line,
		      "the JSON is nested deeper than the limit of %d; check that this is a list",
		      JSON_DEPTH_MAX);
	return JSON_REFUSED;
}

/* Takes what comes before the next value of a @container, with its @name. False at the end. */
static ALWAYS_INLINE bool json_next(struct json_tokens *tokens, enum json_type container,
				    bool first, struct slice *name)
{
	struct reader *reader = tokens->reader;

	if (first || !json_take(reader, ',')) {
		if (json_take(reader, container == JSON_OBJECT ? '}' : ']')) {
			tokens->depth--;
			return false;
		}
		if (!first)
			return json_refuse(reader);
	}
	if (container == JSON_ARRAY || reader->refused)
		return !reader->refused;
	tokens->after_name = true;
	return json_peek(reader) == '"' ? json_take_string(tokens, name) : json_refuse(reader);
}
