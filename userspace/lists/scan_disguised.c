// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Addresses that are not written as such. */
#include <ctype.h>

#include "lists/scan.h"

/* "198.51.100.*" and "198.51.*.*". With fewer dots it may be a version. */
static bool scan_wildcard(struct slice *text, struct scanned *out)
{
	struct slice rest = *text;
	unsigned int dots = 0;

	if (!scan_leading_octets(&rest, out) || rest.at[-1] != '*')
		return false;
	for (const char *at = text->at; at < rest.at; at++)
		dots += *at == '.';
	if (dots == 3)
		*text = rest;
	return dots == 3;
}

/* "192[.]0[.]2(.)1" and "2001[:]db8[:][:]1", as reports write what nobody should click on. */
static const char *scan_defanged(struct slice *text, struct scanned *out)
{
	char plain[100 + SLICE_PADDING] = "", *end = plain;
	struct slice rest = *text;
	bool defanged = false;
	const char *error;

	while (end < plain + 100 && !slice_empty(rest)) {
		const char c = *rest.at;

		if (take(&rest, "[.]") || take(&rest, "(.)") || take(&rest, "{.}") ||
		    take(&rest, "[dot]") || take(&rest, "(dot)"))
			*end++ = '.';
		else if (take(&rest, "[:]"))
			*end++ = ':';
		else if (isxdigit((uint8_t)c) || c == '.' || c == ':' || c == '/' || c == '-')
			*end++ = *rest.at++;
		else
			break;
		defanged |= c != end[-1];
	}
	error = defanged ? scan_whole_published((struct slice){ plain, end }, out) :
			   scan_not_an_address;
	if (!error)
		*text = rest;
	return error;
}

const char *scan_disguised(struct slice *text, const char *start, struct scanned *out)
{
	const struct slice all = { start, text->end };

	if (!isxdigit((uint8_t)slice_peek(all)))
		return scan_not_an_address;
	text->at = start;
	if (block_find(all, '*', '{') == all.end && block_find(all, '[', '(') == all.end)
		return scan_not_an_address;
	return scan_wildcard(text, out) ? NULL : scan_defanged(text, out);
}
