// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/message.h"

#define FOLDER "feeds"
#define COPY "list"
#define CONFIRMATION "confirmed"
#define FORCED "forced"

static const char *const failure_files[STEPS] = { "fetch-failure", "load-failure" };

/* The copy and this are replaced one after the other, so this says which copy it is about. */
struct confirmation {
	struct timespec copy_written;
	uint64_t url_checksum;
	struct validators validators;
};

static char *store_path(const char *list, const char *file)
{
	AUTO_FREE char *name = must_printf(FOLDER "/%s/%s", list, file);

	return instance_file(name);
}

char *store_copy_path(const struct config_list *list)
{
	return store_path(list->name, COPY);
}

int store_prepare(const struct config_list *list)
{
	AUTO_FREE char *folder = store_path(list->name, "");

	return directory_make(folder, 0700);
}

static void prune(const char *path, const struct config *config)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		AUTO_FREE char *unused = store_path(entry->d_name, "");

		if (entry->d_type != DT_LNK && *entry->d_name != '.' &&
		    !config_find(config, entry->d_name))
			directory_remove(unused);
	}
	closedir(folder);
}

int store_lock(const struct config *config)
{
	AUTO_FREE char *path = instance_file(FOLDER);
	const int fd =
		directory_make(path, 0700) ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || flock(fd, LOCK_EX)) {
		say("cannot use %s: %m%s", path, geteuid() ? "; run this as root" : "");
		close_indirect(&fd);
		return -1;
	}
	prune(path, config);
	return fd;
}

static struct timespec time_written(const char *path)
{
	struct stat file;

	return stat(path, &file) ? (struct timespec){ 0 } : file.st_mtim;
}

/* Reads up to @size bytes, and returns when the file was written, or 0. */
static time_t read_file(const struct config_list *list, const char *name, void *bytes, size_t size)
{
	AUTO_FREE char *path = store_path(list->name, name);
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 || read(fd, bytes, size) <= 0 ? 0 : time_written(path).tv_sec;
}

static int write_file(const struct config_list *list, const char *name, const void *bytes,
		      size_t size)
{
	AUTO_FREE char *path = store_path(list->name, name);
	struct replacement file;

	if (!store_prepare(list) && !replacement_open(&file, path, 0600)) {
		fwrite(bytes, 1, size, file.stream);
		if (!replacement_commit(&file, false))
			return 0;
	}
	return fail("cannot write %s: %m", path);
}

static struct confirmation confirmation_of_copy(const struct config_list *list)
{
	AUTO_FREE char *copy = store_copy_path(list);

	return (struct confirmation){
		.copy_written = time_written(copy),
		.url_checksum = crc32_z(0, *(const Bytef **)list->urls.items,
					strlen(*(const char **)list->urls.items)),
	};
}

struct validators store_validators(const struct config_list *list)
{
	const struct confirmation expected = confirmation_of_copy(list);
	struct confirmation stored = { 0 };
	struct validators *validators = &stored.validators;

	read_file(list, CONFIRMATION, &stored, sizeof(stored));
	if (memcmp(&stored, &expected, offsetof(struct confirmation, validators)) != 0)
		return expected.validators;
	validators->etag[sizeof(validators->etag) - 1] = '\0';
	validators->modified[sizeof(validators->modified) - 1] = '\0';
	return *validators;
}

int store_confirm(const struct config_list *list, const struct validators *validators)
{
	struct confirmation confirmation = confirmation_of_copy(list);

	confirmation.validators = *validators;
	return write_file(list, CONFIRMATION, &confirmation, sizeof(confirmation));
}

static bool has_file(const struct config_list *list, const char *name)
{
	AUTO_FREE char *path = store_path(list->name, name);

	return !access(path, F_OK);
}

bool store_has_failed(const struct config_list *list, enum list_step step)
{
	return has_file(list, failure_files[step]);
}

bool store_is_forced(const struct config_list *list)
{
	return has_file(list, FORCED);
}

int store_set_forced(const struct config_list *list, bool forced)
{
	AUTO_FREE char *path = store_path(list->name, FORCED);

	if (forced)
		return write_file(list, FORCED, "", 0);
	unlink(path);
	return 0;
}

int store_note(const struct config_list *list, enum list_step step, int result)
{
	AUTO_FREE char *path = store_path(list->name, failure_files[step]);

	if (result < 0)
		write_file(list, failure_files[step], last_message(), strlen(last_message()));
	else
		unlink(path);
	return result;
}

struct list_health store_health(const struct config_list *list)
{
	AUTO_FREE char *copy = store_copy_path(list);
	AUTO_FREE char *confirmation = store_path(list->name, CONFIRMATION);
	struct list_health health = {
		.fresh = time_written(list->files.count ? *(const char **)list->files.items : copy)
				 .tv_sec
	};

	if (list->urls.count && health.fresh)
		health.fresh = time_written(confirmation).tv_sec ?: health.fresh;
	for (enum list_step step = list->urls.count ? STEP_FETCH : STEP_LOAD;
	     step < STEPS && !health.failed; step++)
		health.failed = read_file(list, failure_files[step], health.failure,
					  sizeof(health.failure) - 1);
	return health;
}
