// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void error_note(struct error *error, enum notice notice, const char *format, ...)
{
	const int saved_errno = errno;
	char text[ERROR_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (notice == NOTICE_FAILURE)
		memcpy(error->cause, text, strlen(text) + 1);
	if (error->listen)
		error->listen(error, notice, text);
	errno = saved_errno;
}

void die(const char *cause)
{
	fprintf(stderr, "bloomwall: %s\n", cause);
	exit(EXIT_ERROR);
}
