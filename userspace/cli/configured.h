/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loading what the configuration file names. */
#pragma once

#include "control/load.h"

/* `load` with no LIST. @options holds what the command line gave: --allow, --try and the like. */
int configured_load(const struct load_request *options);
