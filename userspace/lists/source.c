// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CHUNK_BYTES (128L << 10)

/* Its mark comes last. It starts with a tree, whose root points to a node with a low number. */
static bool is_maxmind_database(struct slice start)
{
	return slice_contains(start, "\xab\xcd\xefMaxMind.com") ||
	       (slice_length(start) == CHUNK_BYTES && !start.at[0] && !start.at[1] &&
		(start.at[2] || start.at[3]));
}

/* A file with such line ends may still have a few LFs, inside the cells of a table. */
static bool most_lines_end_in_cr(struct slice start)
{
	size_t returns = 0, feeds = 0;

	if (!slice_find(start, '\r'))
		return false;
	for (const char *at = start.at; at < start.end; at++) {
		returns += at[0] == '\r' && at[1] != '\r' && at[1] != '\n';
		feeds += at[0] == '\n';
	}
	return returns > feeds;
}

static int check_content(struct source *source, struct slice chunk, bool first)
{
	if (first && slice_starts(chunk, "BLOOMWAL") && slice_find(chunk, '\0'))
		return refuse_file(
			&source->file,
			"is a filter file, which only `bloomwall load FILE` takes; name the lists that it was built from");
	if (slice_find(chunk, '\0'))
		return refuse_file(
			&source->file,
			"holds binary data, or UTF-16 with no byte order mark; check the download, or save it as UTF-8");
	if (first)
		source->lines_end_in_cr = most_lines_end_in_cr(chunk);
	return 0;
}

/* Rewrites @chunk, which has room to double. A character may go on in the next chunk. */
static ssize_t convert_utf16(struct source *source, char *chunk, size_t length)
{
	struct vec *wide = &source->wide;
	size_t room = 2 * CHUNK_BYTES;
	char *in, *out = chunk;

	vec_append(wide, chunk, length, 1);
	in = wide->items;
	if ((iconv(source->utf16, &in, &wide->count, &out, &room) == (size_t)-1) &&
	    (errno != EINVAL || source->ended))
		return refuse_file(&source->file,
				   "is damaged or cut-off UTF-16 text; save it again");
	if (wide->count)
		memmove(wide->items, in, wide->count);
	return out - chunk;
}

static int notice_encoding(struct source *source, char *chunk, size_t length)
{
	const struct slice start = { chunk, chunk + length };

	if (slice_starts(start, "\xff\xfe") || slice_starts(start, "\xfe\xff")) {
		iconv_t utf16 = iconv_open("UTF-8", "UTF-16");

		if ((intptr_t)utf16 == -1)
			return refuse_file(&source->file,
					   "is UTF-16 text, which cannot be converted here: %m");
		source->utf16 = utf16;
	} else if (slice_find(start, '\0') && is_maxmind_database(start)) {
		source->database = unpacker_spool(&source->file, chunk, length, CHUNK_BYTES);
		source->ended = true;
		return source->database < 0 ? -1 : 0;
	}
	return 0;
}

int source_fill(struct source *source)
{
	const size_t kept = slice_length(source->unread);
	const bool first = !source->buffer.items;
	char *chunk;
	ssize_t length;

	if (!first && source->unread.at != source->buffer.items)
		memmove(source->buffer.items, source->unread.at, kept);
	source->buffer.count = kept;
	chunk = vec_extend(&source->buffer, 2 * CHUNK_BYTES + SLICE_PADDING, 1);
	source->unread = (struct slice){ source->buffer.items, chunk };
	length = unpacker_read(&source->file, chunk, CHUNK_BYTES);
	if (length < 0)
		return -1;
	source->ended = length < CHUNK_BYTES;
	if (first && notice_encoding(source, chunk, length))
		return -1;
	if (source->database >= 0)
		return 0;
	if (source->utf16 && (length = convert_utf16(source, chunk, length)) < 0)
		return -1;
	memset(chunk + length, 0, SLICE_PADDING);
	source->unread.end += length;
	if (check_content(source, (struct slice){ chunk, chunk + length }, first))
		return -1;
	for (ssize_t i = 0; source->lines_end_in_cr && i < length; i++)
		if (chunk[i] == '\r')
			chunk[i] = '\n';
	if (source->file.error->progress)
		source->file.error->progress(source->file.name, source->file.bytes);
	return 0;
}

int source_open(struct source *source, const char *path, const char *name, struct error *error)
{
	const int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
					   fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	*source = (struct source){ .file = { .fd = fd, .name = name, .error = error },
				   .database = -1 };
	if (fd < 0)
		return error_fail(error, "cannot read %s: %m", name);
	if (source_fill(source))
		return -1;
	take(&source->unread, UTF8_BOM);
	return 0;
}

void source_close(struct source *source)
{
	if (source->file.error->progress)
		source->file.error->progress(NULL, 0);
	unpacker_close(&source->file);
	close_indirect(&source->database);
	if (source->utf16)
		iconv_close(source->utf16);
	vec_free(&source->wide);
	vec_free(&source->buffer);
}
