/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Settings as the text that a generation keeps, and back. */
#pragma once

#include "base/error.h"
#include "config/config.h"

/* The "key=value" lines of those of @list's settings that have all of @traits. Free it. */
char *list_settings_text(const struct config_list *list, unsigned int traits);

/* Applies such lines to @list. */
void list_settings_apply(struct config_list *list, const char *text);

/* What such lines say of how a list is built, and of how far the guard lets it go. */
struct list_options list_settings_options(const char *text);
struct guard_limits list_settings_guard(const char *text);

/* Fills the empty @config from another's @text, which may be NULL. */
int config_from_text(struct config *config, const char *text, struct error *error);
