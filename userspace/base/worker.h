/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Workers: unprivileged processes that parse untrusted input. A pool is a freshly executed program,
 * so it holds none of the command's memory, maps or files. It forks a worker for each job, and all
 * of them end with the command.
 */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* All zero is not started. */
struct worker_pool {
	pid_t pid;
	int socket;
};

/* Executes @path as @name, which must then call workers_serve(). Returns 0, or -1 with errno. */
int workers_start(struct worker_pool *pool, const char *path, const char *name);

/* Returns a socket of this @type that leads to a new worker, or -1 with errno set. */
int worker_open(const struct worker_pool *pool, int type);

void workers_stop(struct worker_pool *pool);

/* Gives up all privileges and serves as a pool. Returns only if workers_start() did not run it. */
void workers_serve(void (*work)(int socket));

/* As send() and recv(), with a descriptor or -1 beside the bytes. With no @fd, none is taken. */
ssize_t send_with_fd(int socket, const void *bytes, size_t size, int fd);
ssize_t receive_with_fd(int socket, void *bytes, size_t size, int *fd);
