/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a download in a worker, so that a fault in a reader gives a feed's author nothing. */
#pragma once

#include "config/config.h"

/* As list_read(), with the settings of @feed. Messages call the file @name. */
int parser_read(struct list *list, const struct config_list *feed, const char *path,
		const char *name, bool force);
