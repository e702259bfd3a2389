/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each key of the configuration file means. */
#pragma once

#include "config/config.h"

/*
 * Sets a key of @list, or with NULL one that comes before the first section. @value lasts as long
 * as @config. @seen has a bit for each key that the section has set so far. Returns NULL, or a
 * static phrase that says what is wrong.
 */
const char *config_set(struct config *config, struct config_list *list, uint32_t *seen,
		       const char *key, char *value);

/* Judges a whole section. Returns as config_set(). */
const char *config_check_list(const struct config_list *list, uint32_t seen);
