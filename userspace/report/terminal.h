/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a command prints. All of it goes through text_print(). */
#pragma once

#include "base/error.h"

/* It prints each notice as a line: a result on stdout, with its tabs, and the others on stderr. */
extern struct error terminal;

#define say(...) error_warn(&terminal, __VA_ARGS__)
#define report(...) error_inform(&terminal, __VA_ARGS__)

/* From here on, results are not printed. */
void terminal_hide_results(void);
