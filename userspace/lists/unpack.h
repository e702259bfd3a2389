/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a file that may be compressed, or be the one list in an archive. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <zlib.h>

#include "base/error.h"

/* Start with @fd, which it owns, @name and @error. */
struct unpacker {
	int fd;
	const char *name;
	struct error *error;
	uint64_t file_bytes; /* read from the file so far */
	uint64_t bytes;	     /* that they unpacked to */
	Bytef *packed;	     /* NULL unless the file is gzipped */
	z_stream zip;
	struct archive *archive; /* or NULL */
	int filter;		 /* its compression, as libarchive numbers them */
};

/* Says the file's name and then this. It is -1. */
#define refuse_file(file, format, ...) \
	error_fail((file)->error, "%s " format, (file)->name, ##__VA_ARGS__)

/*
 * Fills @out, unless the file ends first. @size is the same in each call. Returns the number of
 * bytes, or -1.
 */
ssize_t unpacker_read(struct unpacker *unpacker, void *out, size_t size);

/*
 * Copies the first @length bytes, which are in @buffer, and all that follows to a file in memory.
 * Returns its descriptor, or -1.
 */
int unpacker_spool(struct unpacker *unpacker, void *buffer, size_t length, size_t size);

void unpacker_close(struct unpacker *unpacker);
