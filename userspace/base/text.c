// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/memory.h"

/* The length of the longest printable prefix. */
static size_t printable_length(const char *text, size_t length)
{
	static locale_t utf8;
	mbstate_t state = { 0 };
	locale_t previous;
	size_t at = 0;

	while (at < length && text[at] >= ' ' && text[at] <= '~')
		at++;
	if (at == length)
		return at;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	while (at < length) {
		wchar_t character;
		const size_t bytes = mbrtowc(&character, text + at, length - at, &state);

		if (bytes > length - at || character > 0x10ffff || iswcntrl(character))
			break;
		at += bytes;
	}
	uselocale(previous);
	return at;
}

bool text_is_printable(const char *text, size_t length)
{
	return printable_length(text, length) == length;
}

void text_print(FILE *out, const char *text, size_t length)
{
	const char *const end = text + length;

	while (text < end) {
		const size_t printable = printable_length(text, end - text);

		fwrite(text, 1, printable, out);
		text += printable;
		if (text < end)
			fprintf(out, "\\x%02x", (unsigned char)*text++);
	}
}

char *text_escape(const char *text, size_t length)
{
	char *escaped = NULL;
	size_t size;
	FILE *out;

	if (text_is_printable(text, length))
		return must(strndup(text, length));
	out = must(open_memstream(&escaped, &size));
	text_print(out, text, length);
	fclose(out);
	return must(escaped);
}
