// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

/* On the stack, so that running out of memory can be reported too. */
#define LINE_BYTES 8192

void say(const char *format, ...)
{
	const int error = errno;
	char line[LINE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	fputs("bloomwall: ", stderr);
	text_print(stderr, line, strlen(line));
	fputc('\n', stderr);
	errno = error;
}

void report(const char *format, ...)
{
	char line[LINE_BYTES], *rest = line;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	while (rest) {
		const char *column = strsep(&rest, "\t");

		text_print(stdout, column, strlen(column));
		putchar(rest ? '\t' : '\n');
	}
}
