/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading lines of bans from a file or a pipe, in batches as they arrive. */
#pragma once

#include "bans/ipset_lines.h"
#include "base/error.h"
#include "base/memory.h"

/* Set the fields up to @ipset.chosen, and the rest to zero. */
struct ban_stream {
	int fd;
	const char *name; /* for messages */
	struct ban defaults;
	uint64_t duration; /* of a ban that has none of its own; 0 leaves it to @defaults */
	bool crowdsec;
	struct ipset_lines ipset;

	struct vec text;
	struct vec notes; /* char *: those of this batch that had to be escaped */
	size_t consumed;
	uint64_t line;
	uint64_t bad_lines;
	bool overlong;
	bool ended;
};

/*
 * Replaces @bans with the next batch, whose strings last until the next call. A batch ends when the
 * input pauses, so that a writer who keeps the pipe open is served at once. Bad lines are reported
 * and counted. Returns 1, 0 after the last batch, or -1.
 */
int ban_stream_read(struct ban_stream *stream, struct vec *bans, struct error *error);

void ban_stream_free(struct ban_stream *stream);
