/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bytes of a list file, a window at a time. It refuses what is no text or database. */
#pragma once

#include <iconv.h>

#include "base/memory.h"
#include "lists/slice.h"
#include "lists/unpack.h"

#define SOURCE_LINE_MIB_MAX 16
#define SOURCE_LINE_BYTES_MAX ((size_t)SOURCE_LINE_MIB_MAX << 20)

struct source {
	struct slice unread;
	bool ended; /* nothing follows @unread */
	struct unpacker file;
	struct vec buffer; /* bytes */
	iconv_t utf16;	   /* or NULL */
	struct vec wide;   /* bytes that it has yet to convert */
	int database; /* a copy of the file if that is a MaxMind database, with no window; or -1 */
	bool lines_end_in_cr;
};

/* Opens @path, or stdin for "-", and fills the window. Close @source even if this fails. */
int source_open(struct source *source, const char *path, const char *name, struct error *error);
void source_close(struct source *source);

/* Appends to @unread, which moves: earlier slices are void. */
int source_fill(struct source *source);
