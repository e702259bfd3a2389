// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"

#define CHUNK_BYTES (128 << 10)
#define FILE_GIB_MAX 16
/* Lists shrink up to 100 times under gzip, and a run of one line 500 times or more. */
#define EXPANSION_MAX 250
#define EXPANSION_FREE_BYTES (64 << 20)

#define refuse(source, format, ...) \
	(source_hide_progress(source), fail("%s " format, (source)->name, ##__VA_ARGS__))

static time_t tenths_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 10 + now.tv_nsec / 100000000;
}

void source_hide_progress(struct source *source)
{
	if (source->progress_shown) {
		fputs("\r\033[K", stderr);
		fflush(stderr);
	}
	source->progress_shown = false;
}

static void show_progress(struct source *source)
{
	const char *name = basename(source->name);

	if (!source->progress_due || tenths_now() < source->progress_due)
		return;
	source->progress_due = tenths_now() + 2;
	source->progress_shown = true;
	fputs("\rreading ", stderr);
	text_print(stderr, name, strnlen(name, 50));
	fprintf(stderr, ": %" PRIu64 " MB", source->bytes / 1000000);
	fflush(stderr);
}

static bool is_utf16(struct slice start)
{
	const char *const at = start.at;

	return slice_starts(start, "\xff\xfe") || slice_starts(start, "\xfe\xff") ||
	       (slice_length(start) >= 4 && !at[0] == !at[2] && !at[1] == !at[3] &&
		!at[0] != !at[1]);
}

static const char *archive_format(struct slice start)
{
	static const char *const formats[][2] = {
		{ "PK\3\4", "zip" },	{ "\3757zXZ", "xz" },	   { "(\265/\375", "zstd" },
		{ "7z\274\257", "7z" }, { "BZh91AY&SY", "bzip2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (slice_starts(start, formats[i][0]))
			return formats[i][1];
	return NULL;
}

/* Random bytes hold one control character in ten. */
static bool is_mostly_text(struct slice start)
{
	const size_t length = slice_length(start) < 4096 ? slice_length(start) : 4096;
	size_t controls = 0;

	for (size_t i = 0; i < length; i++)
		controls += (uint8_t)start.at[i] < ' ' && !strchr("\t\n\v\f\r\a\033", start.at[i]);
	return controls < 4 || controls * 25 < length;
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

static int check_content(struct source *source, struct slice chunk)
{
	const bool first = source->bytes == slice_length(chunk);

	if (first && is_utf16(chunk))
		return refuse(source, "is UTF-16 text; save it as UTF-8");
	if (first && archive_format(chunk))
		return refuse(source, "is binary, packed with %s; unpack it first",
			      archive_format(chunk));
	if (slice_find(chunk, '\0') || (first && !is_mostly_text(chunk)))
		return refuse(source, "holds binary data, so it is not a list; check the download");
	if (first)
		source->lines_end_in_cr = most_lines_end_in_cr(chunk);
	return 0;
}

static int check_size(struct source *source)
{
	if (source->bytes > (uint64_t)FILE_GIB_MAX << 30)
		return refuse(source, "is over the limit of %d GiB; split it", FILE_GIB_MAX);
	if (source->bytes > EXPANSION_FREE_BYTES &&
	    source->bytes / unpacker_consumed(&source->file) > EXPANSION_MAX)
		return refuse(
			source,
			"expands past the limit of %d times its gzip size; if it is a list, unpack it first",
			EXPANSION_MAX);
	return 0;
}

static int refuse_unreadable(struct source *source)
{
	if (errno != EMSGSIZE && errno != EBADMSG)
		return refuse(source, "cannot be read: %m");
	return refuse(source, "is a %s gzip file; download it again",
		      errno == EMSGSIZE ? "cut-off" : "damaged");
}

int source_fill(struct source *source)
{
	const size_t kept = slice_length(source->unread);
	char *chunk;
	ssize_t length;

	if (kept && source->unread.at != source->buffer.items)
		memmove(source->buffer.items, source->unread.at, kept);
	source->buffer.count = kept;
	chunk = vec_extend(&source->buffer, CHUNK_BYTES + SLICE_PADDING, 1);
	source->unread = (struct slice){ source->buffer.items, chunk };
	length = unpacker_read(&source->file, chunk, CHUNK_BYTES);
	if (length < 0)
		return refuse_unreadable(source);
	memset(chunk + length, 0, SLICE_PADDING);
	source->unread.end += length;
	source->ended = length < CHUNK_BYTES;
	source->bytes += length;
	if (check_content(source, (struct slice){ chunk, chunk + length }) || check_size(source))
		return -1;
	for (ssize_t i = 0; source->lines_end_in_cr && i < length; i++)
		if (chunk[i] == '\r')
			chunk[i] = '\n';
	show_progress(source);
	return 0;
}

int source_open(struct source *source, const char *path, const char *name)
{
	const int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
					   fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	*source = (struct source){ .name = name, .file.fd = fd };
	if (fd < 0)
		return fail("cannot read %s: %m", name);
	source->progress_due = isatty(STDERR_FILENO) ? tenths_now() + 5 : 0;
	if (source_fill(source))
		return -1;
	take(&source->unread, UTF8_BOM);
	return 0;
}

void source_close(struct source *source)
{
	source_hide_progress(source);
	unpacker_close(&source->file);
	vec_free(&source->buffer);
}
