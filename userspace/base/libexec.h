/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The programs that the command runs, so as not to link their libraries itself. */
#pragma once

/* Beside the command in the build tree, and under libexec once installed. The caller frees it. */
char *libexec_path(const char *program);
