// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* libarchive ignores gzip's checksum, so zlib takes that layer off first. */
#include "lists/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "lists/slice.h"

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define TAR_MAGIC_OFFSET 257
#define FILE_GIB_MAX 16
#define SPOOL_GIB_MAX 1
#define FILES_MAX 1000
/* Lists shrink up to 100 times under gzip, and a run of one line 500 times or more. */
#define EXPANSION_MAX 250
#define EXPANSION_FREE_BYTES (64 << 20)

/* libarchive brings libxml2 and ICU with it. Linked in, they add 2 ms to every command's start. */
#define LIBARCHIVE "libarchive.so.13"
// clang-format off
#define CALLS(X) \
	X(entry_filetype) X(entry_pathname) X(entry_size) X(error_string) X(filter_bytes) \
	X(format) X(read_append_filter) X(read_data) X(read_free) X(read_new) \
	X(read_next_header) X(read_open_fd) X(read_support_format_7zip) \
	X(read_support_format_empty) X(read_support_format_raw) X(read_support_format_tar) \
	X(read_support_format_zip_seekable)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(archive_##name) *(name);
	CALLS(DECLARE)
} lib;

static int load_libarchive(struct unpacker *file)
{
	void *library = dlopen(LIBARCHIVE, RTLD_NOW);

	if (!library)
		return refuse_file(file, "is an archive, which needs libarchive: %s", dlerror());
#define FIND(name) lib.name = dlsym(library, "archive_" #name);
	CALLS(FIND)
	return 0;
}

static int check_size(struct unpacker *file, uint64_t bytes)
{
	if (bytes > EXPANSION_FREE_BYTES &&
	    bytes / EXPANSION_MAX > file->file_bytes - file->zip.avail_in)
		return refuse_file(
			file,
			"expands past the limit of %d times its packed size; if it is a list, unpack it first",
			EXPANSION_MAX);
	if (bytes > (uint64_t)FILE_GIB_MAX << 30)
		return refuse_file(file, "is over the limit of %d GiB; split it", FILE_GIB_MAX);
	return 0;
}

static int refuse_archive(struct unpacker *file)
{
	return refuse_file(file,
			   "is a damaged, cut-off or encrypted archive (%s); download it again",
			   lib.error_string(file->archive) ?: "no known form");
}

static ssize_t read_fully(struct unpacker *file, void *out, size_t size)
{
	struct archive *archive = file->archive;
	size_t done = 0;

	for (ssize_t got = 1; got && done < size; done += got) {
		got = archive ? lib.read_data(archive, (char *)out + done, size - done) :
				read(file->fd, (char *)out + done, size - done);
		if (got < 0)
			return archive ? refuse_archive(file) :
					 refuse_file(file, "cannot be read: %m");
	}
	file->file_bytes += archive ? 0 : done;
	return (ssize_t)done;
}

/* A gzip file is one stream or more. Between two, @zip.total_in is zero. */
static ssize_t inflate_fully(struct unpacker *file, void *out, size_t size)
{
	z_stream *zip = &file->zip;
	int status = Z_OK;

	zip->next_out = out;
	zip->avail_out = size;
	while (zip->avail_out && status == Z_OK) {
		if (!zip->avail_in) {
			const ssize_t got = read_fully(file, file->packed, size);

			if (got < 0)
				return -1;
			if (!got && !zip->total_in)
				break;
			zip->next_in = file->packed;
			zip->avail_in = got;
		}
		status = inflate(zip, Z_NO_FLUSH);
		if (status == Z_STREAM_END)
			status = inflateReset(zip);
	}
	if (status == Z_OK)
		return (ssize_t)(size - zip->avail_out);
	return refuse_file(file, "is a %s gzip file; download it again",
			   status == Z_BUF_ERROR ? "cut-off" : "damaged");
}

static ssize_t read_unpacked(struct unpacker *file, void *out, size_t size)
{
	const ssize_t got = file->packed && !file->archive ? inflate_fully(file, out, size) :
							     read_fully(file, out, size);

	if (got < 0)
		return -1;
	file->bytes += got;
	return check_size(file, file->bytes) ?: got;
}

int unpacker_spool(struct unpacker *file, void *buffer, size_t length, size_t size)
{
	const int fd = memfd_create("list", MFD_CLOEXEC);
	ssize_t got = (ssize_t)length;

	while (got > 0) {
		if (fd < 0 || write(fd, buffer, got) != got)
			got = refuse_file(file, "cannot be copied to memory: %m");
		else if (file->bytes > (uint64_t)SPOOL_GIB_MAX << 30)
			got = refuse_file(
				file, "is over the limit of %d GiB for an archive or a database",
				SPOOL_GIB_MAX);
		else
			got = read_unpacked(file, buffer, size);
	}
	if (got)
		close_indirect(&fd);
	return got ? -1 : fd;
}

/* libarchive's code for the compression of the file that starts so, or -1 if it is no archive. */
static int archive_filter_of(struct slice start)
{
	if (slice_starts(start, "\3757zXZ"))
		return ARCHIVE_FILTER_XZ;
	if (slice_starts(start, "(\265/\375"))
		return ARCHIVE_FILTER_ZSTD;
	if (slice_length(start) >= 14 && slice_starts(start, "BZh") &&
	    (!memcmp(start.at + 4, "1AY&SY", 6) || !memcmp(start.at + 4, "\x17rE8P\x90", 6)))
		return ARCHIVE_FILTER_BZIP2;
	if (slice_starts(start, "PK\3\4") || slice_starts(start, "PK\5\6") ||
	    slice_starts(start, "7z\274\257") ||
	    (slice_length(start) >= 512 && slice_find(start, '\0') &&
	     !memcmp(start.at + TAR_MAGIC_OFFSET, "ustar", strlen("ustar"))))
		return ARCHIVE_FILTER_NONE;
	return -1;
}

/* A list's archive also holds its terms, its checksums and what the packer's system added. */
static bool may_be_list(struct archive_entry *member, const char *path)
{
	static const char *const others[] = {
		".*",	  "readme*", "licen[cs]e*", "copy[ir][ni]g*", "*.md",  "*.pdf",
		"*.htm*", "*.md5",   "*.sha[0-9]*", "*sums",	      "*.asc", "*.sig"
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!fnmatch(others[i], basename(path), FNM_CASEFOLD))
			return false;
	return lib.entry_filetype(member) == AE_IFREG;
}

static int rewind_archive(struct unpacker *file, size_t size)
{
	struct archive *archive = must(lib.read_new());

	lib.read_free(file->archive);
	file->archive = archive;
	/* One layer only: what layers pass to each other cannot be counted, and may be endless. */
	if (file->filter != ARCHIVE_FILTER_NONE && lib.read_append_filter(archive, file->filter))
		return refuse_archive(file);
	lib.read_support_format_zip_seekable(archive);
	lib.read_support_format_7zip(archive);
	lib.read_support_format_tar(archive);
	lib.read_support_format_raw(archive);
	lib.read_support_format_empty(archive);
	lseek(file->fd, 0, SEEK_SET);
	/* A file that fails at its first bytes opens as an empty one, with only its error to tell.
	 */
	if (lib.read_open_fd(archive, file->fd, size) || lib.error_string(archive))
		return refuse_archive(file);
	return 0;
}

/* Returns the list's place among the files, from 1, or -1. No bomb is unpacked on the way. */
static int find_list(struct unpacker *file)
{
	AUTO_FREE char *first = NULL;
	struct archive_entry *member;
	int status, count = 0, place = 0;
	uint64_t bytes = 0;

	while ((status = lib.read_next_header(file->archive, &member)) != ARCHIVE_EOF) {
		const char *path;

		if (status < ARCHIVE_WARN)
			return refuse_archive(file);
		if (lib.format(file->archive) == ARCHIVE_FORMAT_RAW)
			return file->filter != ARCHIVE_FILTER_NONE ? 1 : refuse_archive(file);
		if (++count > FILES_MAX)
			return refuse_file(file, "is an archive of over %d files; unpack the list",
					   FILES_MAX);
		bytes += lib.entry_size(member);
		if (check_size(file, bytes) || check_size(file, lib.filter_bytes(file->archive, 0)))
			return -1;
		path = lib.entry_pathname(member) ?: "?";
		if (!strcmp(path, "[Content_Types].xml") || !strcmp(path, "mimetype") ||
		    !strncmp(path, "xl/", 3) || !strncmp(path, "docProps/", 9))
			return refuse_file(file, "is a spreadsheet or a document; save it as CSV");
		if (!may_be_list(member, path))
			continue;
		if (first)
			return refuse_file(
				file,
				"is an archive with several files that could be the list, such as %.150s and %.150s; unpack it, and name the ones to read",
				first, path);
		first = must(strdup(path));
		place = count;
	}
	if (lib.format(file->archive) == ARCHIVE_FORMAT_EMPTY)
		return 0;
	return place ?: refuse_file(file, "is an archive with no list in it");
}

static ssize_t open_archive(struct unpacker *file, void *out, size_t length, size_t size)
{
	const int fd = unpacker_spool(file, out, length, size);
	struct archive_entry *member;
	int place;

	close_indirect(&file->fd);
	file->fd = fd;
	file->bytes = 0;
	place = fd < 0 || load_libarchive(file) || rewind_archive(file, size) ? -1 :
										find_list(file);
	if (place <= 0)
		return place;
	if (rewind_archive(file, size))
		return -1;
	while (place--)
		if (lib.read_next_header(file->archive, &member) < ARCHIVE_WARN)
			return refuse_archive(file);
	return read_unpacked(file, out, size);
}

ssize_t unpacker_read(struct unpacker *file, void *out, size_t size)
{
	const bool first = !file->file_bytes;
	ssize_t got = read_unpacked(file, out, size);

	if (first && got >= 2 && !memcmp(out, GZIP_MAGIC, 2)) {
		file->packed = memcpy(must(malloc(size)), out, got);
		file->zip = (z_stream){ .next_in = file->packed, .avail_in = got };
		file->bytes = 0;
		if (inflateInit2(&file->zip, GZIP_WINDOW_BITS) != Z_OK)
			must(NULL);
		got = read_unpacked(file, out, size);
	}
	if (!first || got <= 0)
		return got;
	file->filter = archive_filter_of((struct slice){ out, (char *)out + got });
	return file->filter < 0 ? got : open_archive(file, out, got, size);
}

void unpacker_close(struct unpacker *file)
{
	if (file->packed)
		inflateEnd(&file->zip);
	free(file->packed);
	if (file->archive)
		lib.read_free(file->archive);
	close_indirect(&file->fd);
}
