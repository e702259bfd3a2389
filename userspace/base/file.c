// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

/* The writer before may rename or remove the file while this one waits for the lock. */
static int open_locked(const char *path, mode_t mode)
{
	for (;;) {
		AUTO_CLOSE int fd =
			open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
		struct stat held, named;

		if (fd < 0 || flock(fd, LOCK_EX) || fstat(fd, &held))
			return -1;
		if (lstat(path, &named) || named.st_ino != held.st_ino)
			continue;
		if (held.st_uid != geteuid() || held.st_nlink != 1) {
			errno = EEXIST;
			return -1;
		}
		return ftruncate(fd, 0) ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
}

static void replacement_end(struct replacement *file)
{
	const int error = errno;

	if (file->stream)
		fclose(file->stream);
	free(file->path);
	free(file->temporary);
	*file = (struct replacement){ 0 };
	errno = error;
}

int replacement_open(struct replacement *file, const char *path, mode_t mode)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	struct stat existing;
	int fd;

	/* Renaming would replace a device or a pipe, not write to it. */
	if (!stat(path, &existing) && !S_ISREG(existing.st_mode)) {
		errno = S_ISDIR(existing.st_mode) ? EISDIR : ENOTSUP;
		return -1;
	}
	*file = (struct replacement){
		.path = must(strdup(path)),
		.temporary = must_printf("%.*s.%s.part", (int)(name - path), path, name),
	};
	fd = open_locked(file->temporary, mode);
	if (fd < 0) {
		replacement_end(file);
		return -1;
	}
	file->stream = must(fdopen(fd, "w"));
	return 0;
}

int replacement_commit(struct replacement *file, bool durable)
{
	AUTO_CLOSE int directory = -1;

	if (fflush(file->stream) || ferror(file->stream) ||
	    (durable && fsync(fileno(file->stream))) || rename(file->temporary, file->path)) {
		const int error = errno;

		unlink(file->temporary);
		errno = error;
		replacement_end(file);
		return -1;
	}
	if (durable)
		directory = open(dirname(file->temporary), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	replacement_end(file);
	return directory >= 0 ? fsync(directory) : 0;
}

int file_replace(const char *path, const void *bytes, size_t size, bool durable)
{
	AUTO_FREE char *folder = must(strdup(path));
	struct replacement file;

	if (directory_make(dirname(folder), 0700) || replacement_open(&file, path, 0600))
		return -1;
	if (size)
		fwrite(bytes, 1, size, file.stream);
	return replacement_commit(&file, durable);
}

ssize_t file_read_start(const char *path, void *bytes, size_t size)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -1 : read(fd, bytes, size);
}

int file_write_at(int fd, const void *bytes, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written =
			pwrite(fd, (const char *)bytes + done, size - done, offset + (off_t)done);

		if (written < 0)
			return -1;
		done += written;
	}
	return 0;
}

void *file_map(const char *path, size_t *size)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;
	void *mapping;

	if (fd < 0 || fstat(fd, &file))
		return NULL;
	mapping = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED)
		return NULL;
	*size = file.st_size;
	return mapping;
}

uint64_t disk_share(const char *path, unsigned int parts, uint64_t most)
{
	struct statvfs disk;

	if (statvfs(path, &disk) || !disk.f_blocks)
		return most;
	return MIN(most, (uint64_t)disk.f_blocks * disk.f_frsize / parts);
}

int directory_make(const char *path, mode_t mode)
{
	AUTO_FREE char *prefix = must(strdup(path));
	char *slash = prefix;

	do {
		slash = *slash ? strchr(slash + 1, '/') : NULL;
		if (slash)
			*slash = '\0';
		if (mkdir(prefix, mode) && errno != EEXIST)
			return -1;
		if (slash)
			*slash = '/';
	} while (slash);
	return 0;
}

int directory_remove(const char *path)
{
	DIR *directory = opendir(path);
	int error = 0;

	if (!directory)
		return errno == ENOENT ? 0 : -1;
	directory_for_each(entry, directory)
		if (unlinkat(dirfd(directory), entry->d_name, 0) && errno != EISDIR)
			error = errno;
	closedir(directory);
	rmdir(path);
	errno = error;
	return error ? -1 : 0;
}

int directory_lock(const char *path)
{
	const int fd =
		directory_make(path, 0700) ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && !flock(fd, LOCK_EX))
		return fd;
	close_indirect(&fd);
	return -1;
}

void closedir_indirect(DIR **directory)
{
	if (*directory)
		closedir(*directory);
}
