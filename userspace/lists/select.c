// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/read.h"
#include "lists/scan.h"

static struct slice slice_of(const char *text)
{
	return (struct slice){ text, text + strlen(text) };
}

static bool all_are(const char *values, char separator, bool (*is_valid)(struct slice value))
{
	for (struct slice rest = slice_of(values);; rest.at++) {
		const struct slice value = slice_before(rest, separator);

		if (!is_valid(slice_trim(value)))
			return false;
		rest.at = value.end;
		if (slice_empty(rest))
			return true;
	}
}

static bool is_country(struct slice text)
{
	return slice_length(text) == 2 && is_letter(text.at[0]) && is_letter(text.at[1]);
}

static bool is_asn(struct slice text)
{
	uint32_t number;

	if (!take(&text, "AS"))
		take(&text, "as");
	return scan_number(&text, UINT32_MAX, &number) && slice_empty(text);
}

static bool is_condition(struct slice text)
{
	const char *const sign = strpbrk(text.at, "=<>");

	return sign && sign > text.at && sign < text.end;
}

const char *country_check(const char *value)
{
	return all_are(value, ',', is_country) ? NULL : "a country is two letters, as in DE,AT";
}

const char *asn_check(const char *value)
{
	return all_are(value, ',', is_asn) ? NULL : "an AS is a number, as in 64496,AS64497";
}

const char *where_check(const char *value)
{
	return all_are(value, '\n', is_condition) ?
		       NULL :
		       "a condition is COLUMN=VALUE[,VALUE] or a comparison, as in score>=50";
}
