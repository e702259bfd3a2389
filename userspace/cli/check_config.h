/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* `check --config` and `check --keys`. */
#pragma once

#include <stdbool.h>

int check_config(const char *path, bool json);

/* Prints the table of settings, from which bloomwall.conf(5) is made. */
void print_keys(void);
