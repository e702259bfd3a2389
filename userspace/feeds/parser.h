/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a download in a worker, so that a fault in a reader gives a feed's author nothing. */
#pragma once

#include "base/error.h"
#include "config/config.h"

/*
 * As list_read(), with the settings of @feed, but with the @asn, @force and @as_numbers of @how.
 * A new download has a @download_name for messages, and the feed's timeout. A copy has NULL.
 */
int parser_read(struct list *list, const struct config_list *feed, const struct read_options *how,
		const char *path, const char *download_name, struct error *error);
