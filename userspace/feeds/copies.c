// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "feeds/store.h"

#define COMPARED_BYTES 65536

static char *source_path(struct feed_source source, const char *file)
{
	const size_t number = source.index + !source.feed->asn_url;
	AUTO_FREE char *name = must_printf("%s", file);

	if (!number)
		must_append(&name, ".asn");
	else if (number > 1)
		must_append(&name, ".%zu", number);
	return store_path(source.feed->name, name);
}

char *copy_path(struct feed_source source, enum feed_version version)
{
	return source_path(source, version == FEED_ACCEPTED ? "list" : "candidate");
}

char *copy_newest_path(struct feed_source source)
{
	AUTO_FREE char *candidate = copy_path(source, FEED_CANDIDATE);

	return copy_path(source, access(candidate, F_OK) ? FEED_ACCEPTED : FEED_CANDIDATE);
}

struct timespec time_written(const char *path)
{
	struct stat file;

	return stat(path, &file) ? (struct timespec){ 0 } : file.st_mtim;
}

struct request_log request_log_read(struct feed_source source)
{
	AUTO_FREE char *path = source_path(source, "confirmed"), *newest = copy_newest_path(source);
	const char *url = source_url(source);
	const struct request_log none = { .url_checksum =
						  crc32_z(0, (const Bytef *)url, strlen(url)) };
	const struct timespec written = time_written(newest);
	struct request_log log = { 0 };
	struct validators *validators = &log.validators;

	if (file_read_start(path, &log, sizeof(log)) == offsetof(struct request_log, answered))
		log.asked = log.answered = time_written(path).tv_sec;
	if (log.url_checksum != none.url_checksum)
		return none;
	if (memcmp(&log.copy_written, &written, sizeof(written)) != 0) {
		log.copy_written = none.copy_written;
		*validators = none.validators;
	}
	validators->etag[sizeof(validators->etag) - 1] = '\0';
	validators->modified[sizeof(validators->modified) - 1] = '\0';
	return log;
}

int request_log_write(struct feed_source source, const struct request_log *log, struct error *error)
{
	AUTO_FREE char *path = source_path(source, "confirmed");

	return store_write(path, log, sizeof(*log), error);
}

static bool same_bytes(const char *first, const char *second)
{
	AUTO_CLOSE const int a = open(first, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE const int b = open(second, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char left[COMPARED_BYTES], right[COMPARED_BYTES];
	struct stat files[2];
	ssize_t size;

	if (a < 0 || b < 0 || fstat(a, &files[0]) || fstat(b, &files[1]) ||
	    files[0].st_size != files[1].st_size)
		return false;
	if (files[0].st_ino == files[1].st_ino && files[0].st_dev == files[1].st_dev)
		return true;
	do
		size = read(a, left, sizeof(left));
	while (size > 0 && read(b, right, size) == size && !memcmp(left, right, size));
	return !size;
}

/* Lists that share a URL share the file. */
static int make_candidate(const char *path, const char *candidate)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || fsync(fd) || (unlink(candidate) && errno != ENOENT))
		return -1;
	return link(path, candidate);
}

int copy_offer(struct feed_source source, const char *path, time_t modified,
	       const struct request_log *log, struct error *error)
{
	AUTO_FREE char *accepted = copy_path(source, FEED_ACCEPTED);
	AUTO_FREE char *candidate = copy_path(source, FEED_CANDIDATE);
	struct request_log noted = *log;
	const char *newest = candidate;

	if (same_bytes(path, accepted)) {
		newest = accepted;
		unlink(candidate);
	} else if (!same_bytes(path, candidate) &&
		   (store_prepare(source.feed) || make_candidate(path, candidate))) {
		return error_fail(error, "cannot store the download of %s: %m", source.feed->name);
	}
	noted.copy_written = time_written(newest);
	if (modified && modified < noted.copy_written.tv_sec) {
		/* The nanoseconds stay, to tell this file from another of that date. */
		noted.copy_written.tv_sec = modified;
		utimensat(AT_FDCWD, newest,
			  (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, noted.copy_written }, 0);
		noted.copy_written = time_written(newest);
	}
	return request_log_write(source, &noted, error);
}
