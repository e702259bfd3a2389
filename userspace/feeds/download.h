/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Bringing the feeds' last good copies up to date. */
#pragma once

#include "config/config.h"

/*
 * Fetches the enabled feeds side by side, with store_lock() held. A download replaces a copy only
 * if it reads as a list and, without its @read.force, passes the guard. Returns -1 if any feed
 * failed.
 */
int feeds_download(const struct config *config);

/* Reads the copy or the download at @path into an empty @list, named and set up as @feed says. */
int feed_read(struct list *list, const struct config_list *feed, const char *path, bool force);
