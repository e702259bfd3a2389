/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Messages to the user. A function that fails says why, once, and returns -1; its callers pass the
 * -1 on in silence.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* As grep's. */
enum exit_status {
	EXIT_OK = 0,
	EXIT_NOT_BLOCKED = 1,
	EXIT_CHECK_FAILED = 1,
	EXIT_ERROR = 2,
};

/* One line on stderr, written through text_print(). */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* say(), then -1. Formats may use %m. */
#define fail(...) (say(__VA_ARGS__), -1)

/* What say() was last given, unescaped. After a failure, it is the cause. */
const char *last_message(void);

/* While a thread is muted, its say() only sets last_message(). Returns the setting before. */
bool say_mute(bool muted);

/* One line of results on stdout, written through text_print() except for tabs. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From here on, report() prints nothing. */
void report_mute(void);

/* "s", unless @count is 1. */
static inline const char *plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

static inline const char *entry_or_entries(unsigned long long count)
{
	return count == 1 ? "entry" : "entries";
}
