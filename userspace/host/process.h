/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What /proc says of a process. Each function gives nothing for one that has ended. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/memory.h"

/* Reads the start of /proc/@pid/@file, and ends it with a NUL. */
void process_read(pid_t pid, const char *file, char *text, size_t size);

pid_t process_parent(pid_t pid);

/* Whether it runs as this host's root, and not as a container's. */
bool process_is_root(pid_t pid);

/* Whether the name of the file that it executes starts with @name. A link cannot fake that. */
bool process_runs(pid_t pid, const char *name);

/* Appends a pid_t for each process that runs one of @names, which end with NULL. */
void processes_running(const char *const *names, struct vec *pids);

/* Whether root owns the file that it executes. */
bool process_runs_roots_file(pid_t pid);

/* Whether it runs outside any container, as a user whose shell is in /etc/shells. */
bool process_user_may_log_in(pid_t pid);

/* Appends a uint64_t inode for each "socket" or "pipe" that it holds for S_IRUSR or S_IWUSR. */
void process_inodes(pid_t pid, const char *kind, mode_t access, struct vec *inodes);
