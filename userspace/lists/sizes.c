// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/sizes.h"

#include <math.h>
#include <stdlib.h>

#include "lists/scan.h"

#define SIZE_BYTES_MAX 32

/* Takes a character. Any mark that may part decimals or thousands comes as a point. */
static char take_ascii(struct slice *text)
{
	const uint8_t wide = slice_length(*text) >= 3 ? text->at[2] : 0;

	if (slice_starts(*text, "\xef\xbc") && wide >= 0x8f && wide <= 0x99) {
		text->at += 3;
		return (char)(wide - 0x8f + '/');
	}
	if (take(text, ",") || take(text, " ") || take(text, "'") || take(text, "\xc2\xa0") ||
	    take(text, "\xe2\x80\xaf"))
		return '.';
	return *text->at++;
}

bool size_starts(struct slice text)
{
	const char first = slice_empty(text) ? '\0' : take_ascii(&text);

	return is_digit(first) || first == '/';
}

static enum size_reading parse_exponent(const char *text, uint32_t *number)
{
	const size_t digits = strcspn(text, "eE") - !!strchr(text, '.');
	char *end;
	const double value = strtod(text, &end);

	if (*end || strpbrk(text, "xX") || value > UINT32_MAX || value != floor(value))
		return SIZE_NONE;
	*number = (uint32_t)value;
	return value < pow(10, (double)digits) ? SIZE_EXACT : SIZE_DOUBTFUL;
}

/* What follows the first digits of @number: zeros after a point, or groups of three. */
static enum size_reading parse_after_point(struct slice text, uint32_t *number)
{
	uint64_t value = *number;
	uint32_t group;

	if (text.at + 1 + strspn(text.at + 1, "0") == text.end)
		return slice_is(text, ".000") ? SIZE_DOUBTFUL : SIZE_EXACT;
	while (value && value <= UINT32_MAX && take(&text, ".")) {
		const char *const start = text.at;

		if (!scan_number(&text, 999, &group) || text.at - start != 3)
			return SIZE_NONE;
		value = value * 1000 + group;
	}
	*number = value;
	return slice_empty(text) && value <= UINT32_MAX ? SIZE_EXACT : SIZE_NONE;
}

enum size_reading size_parse(struct slice text, uint32_t *number)
{
	char ascii[SIZE_BYTES_MAX + 1], *end = ascii;

	if (!size_starts(text) || slice_length(text) > SIZE_BYTES_MAX)
		return SIZE_NONE;
	while (!slice_empty(text))
		*end++ = take_ascii(&text);
	*end = '\0';
	text = (struct slice){ ascii + (*ascii == '/'), end };
	if (!scan_number(&text, UINT32_MAX, number))
		return SIZE_NONE;
	if (slice_empty(text))
		return SIZE_EXACT;
	if (strpbrk(text.at, "eE"))
		return parse_exponent(ascii, number);
	return *text.at == '.' && slice_length(text) > 1 ? parse_after_point(text, number) :
							   SIZE_NONE;
}
