/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a file that may be gzipped. gzread() cannot say how much it took from a pipe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <zlib.h>

/* Start from { .fd = FD }. It owns @fd. */
struct unpacker {
	int fd;
	uint64_t file_bytes; /* read from @fd so far */
	Bytef *packed;	     /* NULL unless the file is gzipped */
	z_stream zip;
};

/*
 * Fills @out, unless the file ends first. @size is the same in each call. Returns the number of
 * bytes, or -1 with errno set: EMSGSIZE if the gzip data is cut off, EBADMSG if it is damaged.
 */
ssize_t unpacker_read(struct unpacker *unpacker, void *out, size_t size);

/* How much of the file the output so far came from. */
static inline uint64_t unpacker_consumed(const struct unpacker *unpacker)
{
	return unpacker->file_bytes - unpacker->zip.avail_in;
}

void unpacker_close(struct unpacker *unpacker);
