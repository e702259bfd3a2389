/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Files that are replaced whole or not at all. */
#pragma once

#include <stdbool.h>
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

/* These return 0, or -1 with errno set, and say nothing. Both end the replacement on failure. */
int replacement_open(struct replacement *file, const char *path, mode_t mode);
/* With @durable, the new content has reached the disk when this returns. */
int replacement_commit(struct replacement *file, bool durable);
void replacement_abandon(struct replacement *file);

/* As mkdir -p. */
int directory_make(const char *path, mode_t mode);

/* Removes the files in a directory, and then the directory unless it holds further ones. */
int directory_remove(const char *path);
