/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Advice that fits where a list was named. */
#pragma once

/*
 * The readers word their advice in options. This gives the printf @format with each as the key of
 * [list @section], or unchanged if @section is empty. The caller frees it.
 */
char *advice_for_section(const char *format, const char *section);
