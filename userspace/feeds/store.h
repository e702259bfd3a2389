/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What is on disk for each configured list, in feeds/NAME/ of the instance's folder: a feed's last
 * good copy, what the server said about that, and why the list last failed.
 */
#pragma once

#include <time.h>

#include "config/config.h"
#include "fetch/job.h"

enum list_step {
	STEP_FETCH,
	STEP_LOAD,
	STEPS,
};

/* A time of zero means never. */
struct list_health {
	time_t fresh;  /* a feed's last good answer, or a file's last change */
	time_t failed; /* zero once the step that failed has worked again */
	char failure[1024];
};

/* Makes updates take turns, and removes what no section names. Returns an fd to close, or -1. */
int store_lock(const struct config *config);

/* The path of a feed's last good copy, which need not exist. Free it. */
char *store_copy_path(const struct config_list *list);

/* Creates the list's folder. Returns 0, or -1 with errno set. */
int store_prepare(const struct config_list *list);

/* All empty, unless they were written for the copy that is there now and for the same URL. */
struct validators store_validators(const struct config_list *list);

/* Records that the server vouched for the copy just now. */
int store_confirm(const struct config_list *list, const struct validators *validators);

/* Whether the copy was let in with --force, and so has to be read that way. */
bool store_is_forced(const struct config_list *list);
int store_set_forced(const struct config_list *list, bool forced);

/* Keeps the last message as the failure of @step, or forgets the one before. Returns @result. */
int store_note(const struct config_list *list, enum list_step step, int result);

bool store_has_failed(const struct config_list *list, enum list_step step);
struct list_health store_health(const struct config_list *list);

/* Seconds since @then, and never negative. */
static inline uint64_t seconds_since(time_t then)
{
	const time_t now = time(NULL);

	return now > then ? now - then : 0;
}
