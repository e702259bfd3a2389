/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A feed's keys: reading them from its header-file, and keeping them out of messages. */
#pragma once

#include "config/config.h"
#include "fetch/job.h"

/* Returns NULL, or what is wrong, which the caller frees and which quotes nothing of the file. */
char *headers_read(const char *path, char headers[FETCH_HEADER_BYTES]);

/*
 * Servers repeat keys in their error pages. This writes stars over what looks like one of @feed's.
 */
void secrets_hide(const struct config_list *feed, char *text);
