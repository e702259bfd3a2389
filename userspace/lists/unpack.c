// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/unpack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

static ssize_t read_fully(struct unpacker *unpacker, void *out, size_t size)
{
	size_t done = 0;

	for (ssize_t got = 1; got && done < size; done += got) {
		got = read(unpacker->fd, (char *)out + done, size - done);
		if (got < 0)
			return -1;
	}
	unpacker->file_bytes += done;
	return (ssize_t)done;
}

/* A gzip file is one member or more. Between two, @zip.total_in is zero. */
static ssize_t inflate_fully(struct unpacker *unpacker, void *out, size_t size)
{
	z_stream *zip = &unpacker->zip;
	int status = Z_OK;

	zip->next_out = out;
	zip->avail_out = size;
	while (zip->avail_out && status == Z_OK) {
		if (!zip->avail_in) {
			const ssize_t got = read_fully(unpacker, unpacker->packed, size);

			if (got < 0)
				return -1;
			if (!got && !zip->total_in)
				break;
			zip->next_in = unpacker->packed;
			zip->avail_in = got;
		}
		status = inflate(zip, Z_NO_FLUSH);
		if (status == Z_STREAM_END)
			status = inflateReset(zip);
	}
	if (status == Z_OK)
		return (ssize_t)(size - zip->avail_out);
	errno = status == Z_BUF_ERROR ? EMSGSIZE : status == Z_MEM_ERROR ? ENOMEM : EBADMSG;
	return -1;
}

ssize_t unpacker_read(struct unpacker *unpacker, void *out, size_t size)
{
	const bool first = !unpacker->file_bytes;
	ssize_t got;

	if (unpacker->packed)
		return inflate_fully(unpacker, out, size);
	got = read_fully(unpacker, out, size);
	if (!first || got < 2 || memcmp(out, GZIP_MAGIC, 2) != 0)
		return got;
	unpacker->packed = memcpy(must(malloc(size)), out, got);
	unpacker->zip = (z_stream){ .next_in = unpacker->packed, .avail_in = got };
	if (inflateInit2(&unpacker->zip, GZIP_WINDOW_BITS) != Z_OK)
		must(NULL);
	return inflate_fully(unpacker, out, size);
}

void unpacker_close(struct unpacker *unpacker)
{
	if (unpacker->packed)
		inflateEnd(&unpacker->zip);
	free(unpacker->packed);
	close_indirect(&unpacker->fd);
}
