/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sending a download to `update`, and telling whether it is whole. libcurl checks a stated length,
 * chunks and HTTP/2's frames, but takes a compressed stream or a TLS session that just stops.
 */
#pragma once

#include <stdbool.h>
#include <zlib.h>

#include "fetch/job.h"

/* How the server showed where the body ends. */
enum body_end {
	END_MARKED,
	END_TLS_BROKEN, /* only by closing a TLS connection, with no close_notify */
	END_CLOSED,	/* only by closing a plain connection */
};

/* Start with only @channel and @result set. Each function reports to @result, through give_up(). */
struct body {
	int channel;
	struct fetch_result *result;
	z_stream gzip; /* in use once it has a state */
	bool gzip_ended;
	uint64_t bytes;
	uint8_t first, last;
};

/* Takes the value of Content-Encoding, before the first bytes. */
void body_set_encoding(struct body *body, const char *encoding);

void body_write(struct body *body, uint8_t *bytes, size_t count);
void body_finish(struct body *body, enum body_end end);
