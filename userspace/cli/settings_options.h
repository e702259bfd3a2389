/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that come from the table of settings. */
#pragma once

#include "base/options.h"
#include "config/settings.h"

/* All zero is empty. */
struct given_settings {
	struct config global;
	struct config_list list;
};

void option_setting(const struct setting *setting, option_reader *read, void *target);

/* Declares the settings of one step. Those of SETTING_READ come with --force. */
void options_settings(struct given_settings *given, enum setting_trait step);

/* After options_parse(): calls usage_fail() if they do not go together. */
void given_settings_check(const struct given_settings *given);

void given_settings_free(struct given_settings *given);
