// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fetch/body.h"

#include <string.h>

#include "fetch/channel.h"

#define GZIP_ONLY (16 + MAX_WBITS)
#define GZIP_FIRST_BYTE 0x1f

void body_set_encoding(struct body *body, const char *encoding)
{
	if (!strcasecmp(encoding, "gzip") || !strcasecmp(encoding, "x-gzip")) {
		if (inflateInit2(&body->gzip, GZIP_ONLY) != Z_OK)
			give_up(body->result, "out of memory");
	} else if (*encoding && strcasecmp(encoding, "identity") != 0) {
		give_up(body->result,
			"the server uses the encoding \"%.40s\", which was not asked for",
			encoding);
	}
}

static void store(struct body *body, const uint8_t *bytes, size_t count)
{
	if (!count)
		return;
	if (!body->bytes)
		body->first = bytes[0];
	body->last = bytes[count - 1];
	body->bytes += count;
	if (!channel_send(body->channel, FETCH_CHUNK, bytes, count, -1))
		give_up(body->result, "the download is no longer wanted");
}

/* A gzip stream may hold several members. */
static void store_inflated(struct body *body)
{
	z_stream *gzip = &body->gzip;
	uint8_t plain[FETCH_CHUNK_BYTES];

	do {
		int result;

		if (body->gzip_ended)
			inflateReset(gzip);
		gzip->next_out = plain;
		gzip->avail_out = sizeof(plain);
		result = inflate(gzip, Z_NO_FLUSH);
		body->gzip_ended = result == Z_STREAM_END;
		if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
			give_up(body->result, "the compressed download is damaged");
		store(body, plain, sizeof(plain) - gzip->avail_out);
	} while (!*body->result->failure &&
		 (gzip->avail_in || (!gzip->avail_out && !body->gzip_ended)));
}

void body_write(struct body *body, uint8_t *bytes, size_t count)
{
	body->gzip.next_in = bytes;
	body->gzip.avail_in = count;
	if (body->gzip.state && count)
		store_inflated(body);
	else
		store(body, bytes, count);
}

/* The list's reader checks the rest of a JSON document. */
static bool ends_a_line(const struct body *body)
{
	return body->last && strchr("\n\r]}", body->last);
}

void body_finish(struct body *body, enum body_end end)
{
	/* Its own trailer shows if it is whole: here, or to the list's reader if it is a .gz. */
	const bool is_gzip = body->gzip.state || body->first == GZIP_FIRST_BYTE;

	if (body->gzip.state && !body->gzip_ended)
		give_up(body->result, "the compressed download is cut off");
	else if (!is_gzip && end == END_TLS_BROKEN)
		give_up(body->result,
			"the download may be cut off: the server stated no length and broke off TLS");
	else if (!is_gzip && end == END_CLOSED && !ends_a_line(body))
		give_up(body->result,
			"the download may be cut off: the server stated no length and stopped within a line");
}
