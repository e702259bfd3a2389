/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The folder of each configured list, feeds/NAME/ in the instance's, and why the list last failed.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "config/config.h"

enum list_step {
	STEP_FETCH,
	STEP_LOAD,
	STEPS,
};

/* A time of zero means never. */
struct list_health {
	time_t fresh;	/* when its content last changed */
	time_t checked; /* a feed's last good answer */
	time_t failed;	/* zero once the step that failed has worked again */
	char failure[1024];
};

/* Makes updates take turns. Returns an fd to close, or -1. */
int store_lock(struct error *error);

/* Removes the folders that no section of @config names. */
void store_prune(const struct config *config, struct error *error);

/* The path of a @file in the folder of the list @name. Free it. */
char *store_path(const char *name, const char *file);

/* Creates the list's folder. Returns 0, or -1 with errno set. */
int store_prepare(const struct config_list *list);

/* Replaces a small file, and creates its folder if need be. */
int store_write(const char *path, const void *bytes, size_t size, struct error *error);

/* Keeps @failure as that of @step, or with NULL forgets the one before. */
void store_note(const struct config_list *list, enum list_step step, const char *failure);

bool store_has_failed(const struct config_list *list, enum list_step step);
struct list_health store_health(const struct config_list *list);

/* Neither is ever negative. */
static inline uint64_t seconds_since(time_t then)
{
	const time_t now = time(NULL);

	return now > then ? now - then : 0;
}

static inline uint64_t seconds_until(time_t then)
{
	const time_t now = time(NULL);

	return then > now ? then - now : 0;
}
