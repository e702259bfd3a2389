/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Text that came from a user or a file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Some editors start a file with it. */
#define UTF8_BOM "\xef\xbb\xbf"

/* How many bytes of such a mark @text starts with. */
static inline size_t bom_length(const char *text)
{
	return strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) ? 0 : strlen(UTF8_BOM);
}

/* Whether @text is UTF-8 with no control character. */
bool text_is_printable(const char *text, size_t length);

/* Writes @text with each control character, and each byte that is not UTF-8, as \xNN. */
void text_print(FILE *out, const char *text, size_t length);

/* What text_print() would write. The caller frees it. */
char *text_escape(const char *text, size_t length);

/* "s", unless @count is 1. */
static inline const char *plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

static inline const char *entry_or_entries(unsigned long long count)
{
	return count == 1 ? "entry" : "entries";
}
