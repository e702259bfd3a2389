// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/advice.h"

#include <string.h>

#include "base/memory.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"

/* The length of the word at @text if it is an option's value, and not more of the sentence. */
static int value_length(const char *text)
{
	const int length = (int)strcspn(text, " ;");

	if (*text >= 'a' && strncmp(text, "all", length) != 0 && strncmp(text, "none", length) != 0)
		return 0;
	return length - (length && strchr(",.", text[length - 1]));
}

/* Appends the key for the option whose name starts at @name, and returns what follows that. */
static const char *append_key(char **text, const char *name, const char *section)
{
	const int length = (int)strspn(name, LOWER "-");
	const char *rest = name + length;
	const int value = *rest == ' ' ? value_length(rest + 1) : 0;

	if (!strncmp(name, "force", length))
		must_append(text, "--force=%s to `bloomwall update`", section);
	else if (value)
		must_append(text, "`%.*s = %.*s`", length, name, value, rest + 1);
	else
		must_append(text, "`%.*s%s`", length, name,
			    strncmp(name, "text", length) ? "" : " = yes");
	return value ? rest + 1 + value : rest;
}

char *advice_for_section(const char *format, const char *section)
{
	char *text = NULL;

	for (const char *option; *section && (option = strstr(format, "--"));) {
		must_append(&text, "%.*s", (int)(option - format), format);
		format = append_key(&text, option + 2, section);
	}
	must_append(&text, "%s", format);
	return text;
}
