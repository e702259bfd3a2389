// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* nginx's deny and allow directives, of which the first that matches wins. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"

/* Takes the rest of a directive. False if the line ends before its ; or brace. */
static bool take_directive(struct slice *text)
{
	take_until(text, ";{}#");
	return take(text, ";") || take(text, "{") || take(text, "}");
}

static const char *read_rule(struct reader *reader, struct slice *text, bool denies)
{
	const bool all = take(text, "all");
	struct scanned scanned;
	const char *error = all ? NULL : scan_span(text, &scanned);

	if (error)
		return error;
	take_blanks(text);
	if (!take(text, ";"))
		return "the directive does not end in ; after one address";
	if (all && denies)
		return "`deny all` is no entry; write 0.0.0.0/0 and ::/0 to block everyone";
	if (all)
		exceptions_add_all(reader, REACH_LATER);
	else if (denies)
		reader_add(reader, &scanned);
	else
		exceptions_add(reader, &scanned.entry, REACH_LATER);
	take_blanks(text);
	if (denies && slice_peek(*text) == '#')
		reader_remark(reader, &scanned, *text);
	return NULL;
}

static bool opens_geo_block(struct slice line)
{
	return take_keyword(&line, "geo") && slice_peek(line) == '$';
}

static void read_line(struct reader *reader, struct slice line)
{
	if (opens_geo_block(line))
		reader_refuse(
			reader, reader->line,
			"a geo block does not say which of its values block; list those addresses alone");
	for (struct slice rest = line; !slice_empty(rest) && *rest.at != '#'; take_blanks(&rest)) {
		const bool denies = take_keyword(&rest, "deny");
		const char *error;

		if (denies || take_keyword(&rest, "allow")) {
			error = read_rule(reader, &rest, denies);
			if (!error)
				continue;
			reader_skip(reader, line, error);
			return;
		}
		if (scan_resembles_address(rest) || !take_directive(&rest)) {
			reader_skip_other(reader, line);
			return;
		}
	}
}

static enum vote vote_nginx(struct slice line)
{
	if (opens_geo_block(line))
		return VOTE_CERTAIN;
	do {
		take_blanks(&line);
		if ((take_keyword(&line, "deny") || take_keyword(&line, "allow")) &&
		    (scan_resembles_address(line) || slice_starts(line, "all;")))
			return VOTE_YES;
	} while (take_directive(&line));
	return VOTE_NO;
}

const struct form form_nginx = { .name = "nginx", .vote = vote_nginx, .read_line = read_line };
