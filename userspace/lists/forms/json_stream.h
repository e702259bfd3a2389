/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Feeding a file to yajl a window at a time, and keeping track of the line. */
#pragma once

#include <yajl/yajl_parse.h>

#include "lists/reader.h"

/* Start from { .reader = READER }. */
struct json_stream {
	struct reader *reader;
	uint64_t tokens; /* each callback adds one, so that an endless token can be refused */
	yajl_handle parser;
	const char *chunk;
	const char *counted; /* lines are counted up to here */
};

/* Reads to the end of the file, or until it is refused. The callbacks get @context. */
void json_stream_parse(struct json_stream *stream, const yajl_callbacks *callbacks, void *context);

/* Brings the reader's line up to the token at hand, and returns it. */
uint32_t json_stream_line(struct json_stream *stream);

/* yajl does not notice every cut, such as one just after a brace. */
void json_stream_refuse_cut(const struct json_stream *stream);
