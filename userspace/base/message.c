// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

/* Nothing is allocated, so that running out of memory can be reported too. */
#define LINE_BYTES 8192

static _Thread_local char last_said[LINE_BYTES];
static _Thread_local bool say_is_muted;
static bool report_is_muted;

bool say_mute(bool muted)
{
	const bool before = say_is_muted;

	say_is_muted = muted;
	return before;
}

void report_mute(void)
{
	report_is_muted = true;
}

void say(const char *format, ...)
{
	const int error = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_said, sizeof(last_said), format, arguments);
	va_end(arguments);
	if (!say_is_muted) {
		fputs("bloomwall: ", stderr);
		text_print(stderr, last_said, strlen(last_said));
		fputc('\n', stderr);
	}
	errno = error;
}

const char *last_message(void)
{
	return last_said;
}

void report(const char *format, ...)
{
	char line[LINE_BYTES], *rest = line;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	while (rest && !report_is_muted) {
		const char *column = strsep(&rest, "\t");

		text_print(stdout, column, strlen(column));
		putchar(rest ? '\t' : '\n');
	}
}
