/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that come from the table of settings, as an argp child for each step. */
#pragma once

#include <argp.h>

#include "config/settings.h"

/* The input of each child. All zero is empty. */
struct given_settings {
	struct config global;
	struct config_list list;
};

/* It has --force too. */
extern const struct argp read_settings_argp;
extern const struct argp build_settings_argp;
extern const struct argp load_settings_argp;

struct argp_option setting_as_option(const struct setting *setting, int key);

void given_settings_free(struct given_settings *given);
