/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The files of one url of a feed: the accepted copy, a candidate that may take its place, and a
 * log of the requests. Their names are list, candidate and confirmed, with .2 for a second url
 * and .asn for an asn-list.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "feeds/feed.h"
#include "fetch/job.h"

struct feed_source {
	const struct config_list *feed;
	size_t index; /* in its urls */
};

static inline const char *source_url(struct feed_source source)
{
	return ((const char *const *)source.feed->urls.items)[source.index];
}

/* The key of a table's publisher does not go to the publisher of the asn-list. NULL for none. */
static inline const char *source_header_file(struct feed_source source)
{
	const struct config_list *feed = source.feed;

	return feed->asn_url && !source.index && feed->urls.count > 1 ? NULL : feed->header_file;
}

/* As it is on disk. An older file ends after @validators. A time of zero means never. */
struct request_log {
	struct timespec copy_written; /* tells which file @validators are about */
	uint64_t url_checksum;
	struct validators validators;
	int64_t answered; /* the last good answer */
	int64_t asked;
	int64_t retry_at;
	uint64_t failing;
};

/* Each returns a path, which the caller frees. The newest is the candidate, if there is one. */
char *copy_path(struct feed_source source, enum feed_version version);
char *copy_newest_path(struct feed_source source);

/* Nothing that was noted for another URL, and no @copy_written unless that file is the newest. */
struct request_log request_log_read(struct feed_source source);
int request_log_write(struct feed_source source, const struct request_log *log,
		      struct error *error);

/*
 * Makes the file at @path the newest, unless that has the same bytes already, and then writes
 * @log for it. The newest file's time becomes @modified, if that is earlier.
 */
int copy_offer(struct feed_source source, const char *path, time_t modified,
	       const struct request_log *log, struct error *error);

/* When the file was last written, or all zero. */
struct timespec time_written(const char *path);
