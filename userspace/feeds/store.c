// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/store.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "feeds/copies.h"

#define FOLDER "feeds"

static const char *const failure_files[STEPS] = { "fetch-failure", "load-failure" };

char *store_path(const char *name, const char *file)
{
	AUTO_FREE char *relative = must_printf(FOLDER "/%s/%s", name, file);

	return instance_file(relative);
}

int store_prepare(const struct config_list *list)
{
	AUTO_FREE char *folder = store_path(list->name, "");

	return directory_make(folder, 0700);
}

static void remove_folder(const char *name, struct error *error)
{
	AUTO_FREE char *folder = store_path(name, ""), *copy = store_path(name, "list");
	const bool had_copy = !access(copy, F_OK);

	if (!directory_remove(folder) && had_copy)
		error_warn(
			error,
			"deleted the copy of %s, which has no section now; `enabled = no` keeps a copy",
			name);
}

void store_prune(const struct config *config, struct error *error)
{
	AUTO_FREE char *path = instance_file(FOLDER);
	AUTO_DIR DIR *folder = opendir(path);

	directory_for_each(entry, folder)
		if (entry->d_type != DT_LNK && *entry->d_name != '.' &&
		    !config_find(config, entry->d_name))
			remove_folder(entry->d_name, error);
}

int store_lock(struct error *error)
{
	AUTO_FREE char *path = instance_file(FOLDER);
	const int fd = directory_lock(path);

	if (fd < 0)
		error_set(error, "cannot use %s: %m%s", path,
			  geteuid() ? "; run this as root" : "");
	return fd;
}

int store_write(const char *path, const void *bytes, size_t size, struct error *error)
{
	if (file_replace(path, bytes, size, false))
		return error_fail(error, "cannot write %s: %m", path);
	return 0;
}

bool store_has_failed(const struct config_list *list, enum list_step step)
{
	AUTO_FREE char *path = store_path(list->name, failure_files[step]);

	return !access(path, F_OK);
}

void store_note(const struct config_list *list, enum list_step step, const char *failure)
{
	AUTO_FREE char *path = store_path(list->name, failure_files[step]);

	if (failure)
		file_replace(path, failure, strlen(failure), false);
	else
		unlink(path);
}

static void add_feed_times(struct list_health *health, const struct config_list *feed)
{
	health->fresh = feed_changed(feed, FEED_ACCEPTED);
	for (size_t i = 0; i < feed->urls.count; i++) {
		const time_t answered = request_log_read((struct feed_source){ feed, i }).answered;

		health->checked = i ? MIN(health->checked, answered) : answered;
	}
}

struct list_health store_health(const struct config_list *list)
{
	struct list_health health = { 0 };
	const char *const *file;

	if (config_list_is_feed(list))
		add_feed_times(&health, list);
	vec_for_each(file, &list->files)
		health.fresh = MAX(health.fresh, time_written(*file).tv_sec);
	for (enum list_step step = config_list_is_feed(list) ? STEP_FETCH : STEP_LOAD;
	     step < STEPS && !health.failed; step++) {
		AUTO_FREE char *path = store_path(list->name, failure_files[step]);

		if (file_read_start(path, health.failure, sizeof(health.failure) - 1) > 0)
			health.failed = time_written(path).tv_sec;
	}
	return health;
}
