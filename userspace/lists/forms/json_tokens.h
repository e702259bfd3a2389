/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tokens of JSON or JSON lines, in place in the reader's window. yajl's lexer alone takes
 * longer than all of this reading does, so it only decodes the strings that have escapes.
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

struct json_tokens {
	struct reader *reader;
	uint32_t due; /* what may come next */
	uint32_t depth;
	bool in_object[JSON_DEPTH_MAX + 1];
	yajl_handle decoder;
	struct vec decoded; /* bytes */
};

void json_tokens_start(struct json_tokens *tokens, struct reader *reader);
void json_tokens_free(struct json_tokens *tokens);

/* @text is padded, and valid until the next call. The reader's line is the token's. */
enum json_token json_tokens_next(struct json_tokens *tokens, struct slice *text);
