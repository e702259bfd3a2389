// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "feeds/copies.h"
#include "feeds/parser.h"
#include "feeds/store.h"

#define FORCED "forced"

static bool has_copy(const struct config_list *feed, size_t index, enum feed_version version)
{
	AUTO_FREE char *path = copy_path((struct feed_source){ feed, index }, version);

	return !access(path, F_OK);
}

/* The accepted copy is what was accepted, whichever urls the section has gained or lost since. */
static size_t count_parts(const struct config_list *feed, enum feed_version version)
{
	size_t count = 0;

	if (version == FEED_CANDIDATE)
		return feed->urls.count;
	while (has_copy(feed, count, FEED_ACCEPTED))
		count++;
	return count;
}

static char *part_path(const struct config_list *feed, size_t index, enum feed_version version)
{
	const struct feed_source source = { feed, index };

	return version == FEED_ACCEPTED ? copy_path(source, version) : copy_newest_path(source);
}

/* A candidate has a file for each url. One that is unchanged, or failed, gives its accepted one. */
bool feed_has(const struct config_list *feed, enum feed_version version)
{
	bool differs;

	if (version == FEED_ACCEPTED)
		return has_copy(feed, 0, version);
	differs = has_copy(feed, feed->urls.count, FEED_ACCEPTED);
	for (size_t i = 0; i < feed->urls.count; i++) {
		if (!request_log_read((struct feed_source){ feed, i }).copy_written.tv_sec)
			return false;
		differs |= has_copy(feed, i, version);
	}
	return differs;
}

static int read_part(struct list *list, const struct config_list *feed, size_t index,
		     enum feed_version version, const struct read_options *how, struct error *error)
{
	AUTO_FREE char *path = part_path(feed, index, version);
	AUTO_FREE char *download = must_printf("the download of %s", feed->name);

	if (how->as_numbers)
		must_append(&download, " (asn-list)");
	else if (feed->urls.count > 1U + feed->asn_url)
		must_append(&download, " (url %zu)", index + !feed->asn_url);
	return parser_read(list, feed, how, path, version == FEED_ACCEPTED ? NULL : download,
			   error);
}

/* The list's own files, as one list, with the AS numbers of its feed. */
static int read_files(struct list *list, const struct config_list *feed,
		      const struct read_options *how, struct error *error)
{
	struct config_list local = *feed;
	AUTO_LISTS struct vec files = { 0 };
	struct list *file;

	local.read = *how;
	if (config_list_read_files(&files, &local, how->force, error))
		return -1;
	vec_for_each(file, &files)
		list_take(list, file);
	return 0;
}

int feed_read(struct list *list, const struct config_list *feed, enum feed_version version,
	      bool force, struct error *error)
{
	AUTO_FREE char *forced = store_path(feed->name, FORCED), *asn = NULL;
	AUTO_LIST struct list numbers = { 0 };
	const size_t first = feed->asn_url, count = count_parts(feed, version);
	struct read_options how = feed->read, of_numbers = { .as_numbers = true };

	memcpy(list->name, feed->name, sizeof(feed->name));
	list->options = feed->options;
	list->path = feed->files.count ?
			     must(strdup(*(const char **)feed->files.items)) :
			     copy_path((struct feed_source){ feed, first }, FEED_ACCEPTED);
	how.force = of_numbers.force = force || (version == FEED_ACCEPTED && !access(forced, F_OK));
	if (feed->asn_url && read_part(&numbers, feed, 0, version, &of_numbers, error))
		return -1;
	if (how.asn_list && (config_refuse_pipe(how.asn_list, error) ||
			     list_read(&numbers, how.asn_list, &of_numbers, NULL, error)))
		return -1;
	if (list_count(&numbers)) {
		asn = asn_join(how.asn, &numbers);
		how.asn = asn;
	}
	if (feed->files.count)
		return read_files(list, feed, &how, error);
	for (size_t i = first; i < MAX(count, first + 1); i++)
		if (read_part(list, feed, i, version, &how, error))
			return -1;
	return 0;
}

/* From the last, so that a first copy is there only once it is whole. */
static int move_parts(const struct config_list *feed)
{
	AUTO_FREE char *path = store_path(feed->name, "");
	AUTO_CLOSE const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (size_t i = MAX(feed->urls.count, count_parts(feed, FEED_ACCEPTED)); i--;) {
		AUTO_FREE char *from = copy_path((struct feed_source){ feed, i }, FEED_CANDIDATE);
		AUTO_FREE char *to = copy_path((struct feed_source){ feed, i }, FEED_ACCEPTED);

		if ((i < feed->urls.count ? rename(from, to) : unlink(to)) && errno != ENOENT)
			return -1;
		unlink(from);
	}
	return fsync(folder);
}

int feed_accept(const struct config_list *feed, bool forced, struct error *error)
{
	AUTO_FREE char *mark = store_path(feed->name, FORCED);

	if (forced && store_write(mark, "", 0, error))
		return -1;
	if (move_parts(feed))
		return error_fail(error, "cannot store the download of %s: %m", feed->name);
	if (!forced)
		unlink(mark);
	return 0;
}

time_t feed_changed(const struct config_list *feed, enum feed_version version)
{
	time_t newest = 0;

	for (size_t i = count_parts(feed, version); i--;) {
		AUTO_FREE char *path = part_path(feed, i, version);
		const time_t written = time_written(path).tv_sec;

		newest = MAX(newest, written);
	}
	return newest;
}

bool feed_is_expired(const struct config_list *feed, enum feed_version version)
{
	const time_t changed = feed->max_age ? feed_changed(feed, version) : 0;

	return changed && seconds_since(changed) > feed->max_age / BW_SECOND;
}
