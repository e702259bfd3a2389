// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

#define DATE_FORMAT "%FT%TZ"
#define COVERAGE_LEAST 1e-9
#define NANOSECONDS 1000000000ULL
#define SECONDS_MAX (100 * 366 * 86400.0)

static const struct {
	const char *suffix;
	double seconds;
} units[] = {
	{ "ms", 1e-3 }, { "w", 604800 }, { "d", 86400 }, { "h", 3600 }, { "m", 60 }, { "s", 1 },
};

/* Moves @text past its unit and returns that in seconds, or 0. */
static double take_unit(char **text)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncmp(*text, units[i].suffix, strlen(units[i].suffix))) {
			*text += strlen(units[i].suffix);
			return units[i].seconds;
		}
	}
	return 0;
}

bool duration_parse(const char *text, uint64_t *nanoseconds)
{
	const char *at = text;
	double total = 0;

	while (isdigit((unsigned char)*at)) {
		char *end;
		const double number = strtod(at, &end);
		const bool decimal = end == at + strspn(at, "0123456789.");
		const double unit = at == text && !*end ? 1 : take_unit(&end);

		if (!decimal || unit == 0)
			return false;
		total += number * unit;
		at = end;
	}
	if (*at || total < 1e-3 || total > SECONDS_MAX)
		return false;
	*nanoseconds = (uint64_t)(total * NANOSECONDS);
	return true;
}

struct short_text duration_format(uint64_t nanoseconds)
{
	uint64_t seconds = MAX(nanoseconds / NANOSECONDS, 1);
	struct short_text out = { "" };
	int length = 0;

	for (size_t i = 2; i < ARRAY_SIZE(units) && seconds; i++) {
		const uint64_t unit = (uint64_t)units[i].seconds;

		if (seconds >= unit)
			length += sprintf(out.text + length, "%" PRIu64 "%s", seconds / unit,
					  units[i].suffix);
		seconds %= unit;
	}
	return out;
}

struct short_text date_format(time_t seconds)
{
	struct short_text out = { "" };
	struct tm date;

	if (gmtime_r(&seconds, &date))
		strftime(out.text, sizeof(out.text), DATE_FORMAT, &date);
	return out;
}

bool date_parse(const char *text, time_t *seconds)
{
	struct tm date = { 0 };
	const char *rest = strptime(text, DATE_FORMAT, &date);

	if (!rest || *rest)
		return false;
	*seconds = timegm(&date);
	return true;
}

bool bytes_parse(const char *text, uint64_t *bytes)
{
	static const char prefixes[] = "KMG";
	char *end;
	double size = strtod(text, &end);
	const char *unit = end + strspn(end, " ");
	const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

	if (prefix) {
		unit++;
		size *= pow(strcmp(unit, "B") ? 1024 : 1000, prefix - prefixes + 1);
		unit += !strcmp(unit, "iB");
	}
	if ((*unit && strcmp(unit, "B") != 0) || !(size >= 1 && size < 1e18))
		return false;
	*bytes = (uint64_t)size;
	return true;
}

struct short_text bytes_format(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	const int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	struct short_text out;

	sprintf(out.text, "%.*f %s", power > 0, (double)bytes / (1ULL << 10 * power), names[power]);
	return out;
}

bool count_parse(const char *text, uint64_t most, uint64_t *count)
{
	static const char suffixes[] = "kMG";
	char *end;
	double number = strtod(text, &end);
	const char *suffix = *end ? strchr(suffixes, *end == 'K' ? 'k' : *end) : NULL;

	if (suffix) {
		number = round(number * pow(1000, suffix - suffixes + 1));
		end++;
	}
	if (*end || !(number >= 1 && number <= (double)most) || number != floor(number))
		return false;
	*count = (uint64_t)number;
	return true;
}

bool share_parse(const char *text, double lowest, double highest, double *share)
{
	char *end;
	const double written = strtod(text, &end), number = *end == '%' ? written / 100 : written;

	/* The slack is for the rounding of that division. */
	if (end[*end == '%'] || !(number >= lowest * 0.999 && number <= highest * 1.001))
		return false;
	*share = number;
	return true;
}

bool coverage_parse(const char *text, double *share)
{
	return strchr(text, '%') && share_parse(text, COVERAGE_LEAST, 1, share);
}
