/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys of a [limit NAME] section, which are also the options of `limit`. */
#pragma once

#include "config/settings.h"

/* Their fields are in a struct limit. It ends with one that has no name. */
extern const struct setting limit_settings[];

const struct setting *limit_setting_find(const char *name);

/* These return NULL, or a static phrase that says what is wrong. */
const char *limit_setting_apply(const struct setting *setting, struct limit *limit,
				const char *value);
const char *limit_set_name(struct limit *limit, const char *name);

/* Reads a whole limit from "NAME key=value...", where the keys are as limit_describe() has them. */
const char *limit_parse(const char *text, struct limit *limit);
