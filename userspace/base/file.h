/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Small files, folders, and files that are replaced whole or not at all. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/*
 * Write to @stream, then commit. The temporary file beside @path always has the same name, so those
 * of killed writers do not pile up; a lock on it makes writers take turns.
 */
struct replacement {
	FILE *stream;
	char *path;
	char *temporary;
};

/* These return 0, or -1 with errno set, and say nothing. They end the replacement on failure. */
int replacement_open(struct replacement *file, const char *path, mode_t mode);
/* With @durable, the new content has reached the disk when this returns. */
int replacement_commit(struct replacement *file, bool durable);
/* All of that for a private file, whose folder it creates if need be. */
int file_replace(const char *path, const void *bytes, size_t size, bool durable);

/* As read(), of the first @size bytes. It does not wait for a pipe. */
ssize_t file_read_start(const char *path, void *bytes, size_t size);

/* As pwrite(), until all is written. Returns 0, or -1 with errno set. */
int file_write_at(int fd, const void *bytes, size_t size, off_t offset);

/* Maps all of a file for reading, and sets @size. NULL if it is missing or empty. */
void *file_map(const char *path, size_t *size);

/* One of @parts equal parts of the file system that holds @path, but at most @most bytes. */
uint64_t disk_share(const char *path, unsigned int parts, uint64_t most);

/* As mkdir -p. */
int directory_make(const char *path, mode_t mode);

/* Removes the files in a directory, and then the directory unless it holds further ones. */
int directory_remove(const char *path);

/* Creates a private directory if need be, and waits for its lock. Returns an fd to close, or -1. */
int directory_lock(const char *path);

/* For the result of opendir(). A directory that did not open counts as empty. */
void closedir_indirect(DIR **directory);
#define AUTO_DIR __attribute__((cleanup(closedir_indirect)))
#define directory_for_each(entry, directory) \
	for (const struct dirent *(entry); (directory) && ((entry) = readdir(directory));)
