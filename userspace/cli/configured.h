/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loading what the configuration file names. */
#pragma once

#include "policy/load.h"
#include "config/config.h"

/* `load` with no LIST. @options holds what the command line gave: --allow, --try and the like. */
int configured_load(const struct load_request *options);

/*
 * Loads the lists of @config from local files. With @options->keep_by_hand, nobody is watching: a
 * list that fails makes this return -1, but the others are loaded.
 */
int configured_apply(const struct config *config, const struct load_request *options);
