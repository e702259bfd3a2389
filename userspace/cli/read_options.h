/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options of every command that reads list files: --column, --set and --force. */
#pragma once

#include <argp.h>

#include "lists/read.h"

/* An argp child. Its input is a struct read_options. */
extern const struct argp read_options_argp;
