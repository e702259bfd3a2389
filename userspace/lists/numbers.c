// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/numbers.h"

#include <math.h>
#include <stdlib.h>

#include "lists/scan.h"

double number_parse(struct slice text, char point)
{
	char copy[40] = "", *end = copy;
	uint32_t group;
	double number;

	if (slice_empty(text) || slice_length(text) >= sizeof(copy) || is_letter(*text.at))
		return NAN;
	text.end -= text.end[-1] == '%';
	while (!slice_empty(text)) {
		if (*text.at == point) {
			*end++ = '.';
			text.at++;
		} else if (slice_length(text) >= 3 && take(&text, "\xef\xbc")) {
			*end++ = (char)(*text.at++ - '\x90' + '0');
		} else if (take(&text, ",") || take(&text, ".") || take(&text, " ") ||
			   take(&text, "'") || take(&text, "\xc2\xa0") ||
			   take(&text, "\xe2\x80\xaf")) {
			struct slice rest = text;

			if (*copy == '0' || strchr(copy, '.') || !scan_number(&rest, 999, &group) ||
			    rest.at != text.at + 3)
				return NAN;
		} else {
			*end++ = *text.at++;
		}
	}
	number = strtod(copy, &end);
	return *end || end == copy || strpbrk(copy, "xXnN") ? NAN : number;
}

static bool is_size(double number)
{
	return number >= 0 && number <= UINT32_MAX && number == floor(number);
}

enum size_reading size_parse(struct slice text, uint32_t *number)
{
	struct slice rest;
	double low, high;
	int digits = 0;

	if (!take(&text, "/"))
		take(&text, "\xef\xbc\x8f");
	rest = text;
	if (scan_number(&rest, UINT32_MAX, number) && slice_empty(rest))
		return SIZE_EXACT;
	if (slice_peek(rest) == '-' || slice_peek(rest) == ':')
		return SIZE_NONE;
	low = number_parse(text, '.');
	high = number_parse(text, ',');
	if (!is_size(low) && !is_size(high))
		return SIZE_NONE;
	low = is_size(low) ? low : high;
	high = is_size(high) ? high : low;
	*number = (uint32_t)fmin(low, high);
	for (rest = text; !slice_empty(rest) && (*rest.at | 0x20) != 'e'; rest.at++)
		digits += is_digit(*rest.at);
	return low != high || (!slice_empty(rest) && low >= pow(10, digits)) ? SIZE_DOUBTFUL :
									       SIZE_EXACT;
}
