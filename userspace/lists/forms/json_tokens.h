/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tokens of JSON or JSON lines, in place in the reader's window. yajl's lexer alone takes
 * about as long as all of this reading, so it only decodes the strings that have escapes.
 * A token's text is padded, and valid until the next call. The reader's line is the token's.
 */
#pragma once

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
};

static inline bool json_is_container(enum json_type type)
{
	return type == JSON_OBJECT || type == JSON_ARRAY;
}

void json_start(struct json_tokens *tokens, struct reader *reader);

/* Whether another value follows at the top. */
bool json_goes_on(struct json_tokens *tokens);

/* Takes a value, or the opening of a container, whose elements json_next() then leads to. */
enum json_type json_take_value(struct json_tokens *tokens, struct slice *text);

/* Takes what comes before the next value of a @container, with its @name. False at the end. */
bool json_next(struct json_tokens *tokens, enum json_type container, bool first,
	       struct slice *name);
