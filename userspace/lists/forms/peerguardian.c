// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* NAME:FIRST-LAST. A name can hold anything, so the range is found from the end of the line. */
#include "lists/forms/forms.h"

static const char *scan_line(struct slice line, struct scanned *scanned)
{
	const char *const colon = memrchr(line.at, ':', slice_length(line));
	struct slice range;
	const char *error;

	if (!colon)
		return scan_whole_span(line, scanned) ? scan_not_an_address : NULL;
	range = slice_trim((struct slice){ colon + 1, line.end });
	error = scan_whole_span(range, scanned);
	if (error == scan_trailing_text)
		error = scan_whole_span(slice_trim(slice_before(range, '#')), scanned);
	if (!error && slice_length(range) <= sizeof("255.255.255.255/32") &&
	    !slice_find(range, '-'))
		return "the range has no end";
	return error;
}

static void read_line(struct reader *reader, struct slice line)
{
	struct scanned scanned;
	const char *error = scan_line(line, &scanned);

	if (error)
		reader_skip_line(reader, line, error);
	else
		reader_add(reader, &scanned);
}

static enum vote vote_peerguardian(struct slice line)
{
	const char *const colon = memrchr(line.at, ':', slice_length(line));
	struct scanned scanned;

	return colon && !slice_find((struct slice){ colon, line.end }, '/') &&
	       !slice_find((struct slice){ colon, line.end }, '#') && !scan_line(line, &scanned);
}

const struct form form_peerguardian = { .name = "PeerGuardian",
					.vote = vote_peerguardian,
					.read_line = read_line };
