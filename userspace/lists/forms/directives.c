// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Files in which a keyword leads the addresses: Apache's access rules and Tor's exit-addresses. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"

enum directive {
	DIRECTIVE_OTHER,
	DIRECTIVE_DENY,	 /* Deny from, Require not ip */
	DIRECTIVE_ALLOW, /* Allow from */
	DIRECTIVE_REQUIRE,
};

struct apache {
	struct reader *reader;
	bool allows_all;
	bool ordered;
	bool deny_wins;	   /* Order allow,deny */
	bool require_none; /* inside it, "Require ip" denies */
};

static bool take_any_case(struct slice *text, const char *word)
{
	struct slice rest = *text;

	if (!slice_is_any_case(take_word(&rest), word))
		return false;
	*text = rest;
	return true;
}

static enum directive take_directive(struct slice *line)
{
	const bool denies = take_any_case(line, "deny");

	if (denies || take_any_case(line, "allow"))
		return !take_any_case(line, "from") ? DIRECTIVE_OTHER :
		       denies			    ? DIRECTIVE_DENY :
						      DIRECTIVE_ALLOW;
	if (!take_any_case(line, "require"))
		return DIRECTIVE_OTHER;
	if (take_any_case(line, "not")) {
		take_any_case(line, "ip");
		return DIRECTIVE_DENY;
	}
	return take_any_case(line, "ip") ? DIRECTIVE_REQUIRE : DIRECTIVE_OTHER;
}

static const char *scan_host(struct slice word, struct scanned *scanned)
{
	const char *error = scan_whole_span(word, scanned);

	if (slice_is_any_case(word, "all"))
		return "`deny from all` is no entry; write 0.0.0.0/0 and ::/0 to block everyone";
	return error == scan_not_an_address && scan_leading_octets(&word, scanned) &&
			       slice_empty(word) ?
		       NULL :
		       error;
}

static void read_hosts(struct apache *apache, enum directive directive, struct slice hosts)
{
	struct reader *reader = apache->reader;

	while (!slice_empty(hosts) && *hosts.at != '#') {
		const struct slice word = unquote(take_word(&hosts));
		struct scanned scanned;
		const char *error = scan_host(word, &scanned);

		if (directive == DIRECTIVE_ALLOW && slice_is_any_case(word, "all"))
			apache->allows_all = true;
		else if (error)
			reader_skip(reader, word, error);
		else if (directive == DIRECTIVE_ALLOW && !reader_allows(reader))
			exceptions_add(reader, &scanned.entry, REACH_ALL);
		else if (directive == DIRECTIVE_DENY || apache->require_none)
			exceptions_add_row(reader, &scanned, ACTION_BLOCK, REACH_ALL);
		else if (reader_allows(reader))
			reader_add(reader, &scanned);
		else
			reader_pass(reader, &scanned.entry);
	}
}

static void read_apache(struct reader *reader)
{
	struct apache apache = { .reader = reader };
	struct slice line;

	while (reader_next_continued(reader, &line)) {
		struct slice rest = line;
		const enum directive directive = take_directive(&rest);

		if (directive) {
			read_hosts(&apache, directive, rest);
		} else if (take_any_case(&rest, "order")) {
			apache.ordered = true;
			apache.deny_wins = (slice_peek(rest) | 0x20) != 'd';
		} else if (slice_is_any_case(line, apache.require_none ? "</RequireNone>" :
									 "<RequireNone>")) {
			apache.require_none = !apache.require_none;
		} else if (scan_mentions_address(line) || is_markup(line)) {
			reader_skip(reader, line, "not a rule that denies or allows");
		}
	}
	/* With no Order, this is a piece of a file whose "Allow from all" comes first. */
	if (apache.allows_all && apache.ordered && !apache.deny_wins)
		exceptions_add_all(reader, REACH_ALL);
	if (apache.deny_wins)
		reader->exceptions.count = 0;
}

static enum vote vote_apache(struct slice line)
{
	return take_directive(&line) &&
	       (is_digit(slice_peek(line)) || scan_resembles_address(unquote(line)) ||
		slice_is_any_case(line, "all"));
}

static void read_tor_line(struct reader *reader, struct slice line)
{
	struct slice rest = line;
	const struct slice keyword = take_word(&rest);
	struct scanned scanned;

	if (slice_is(keyword, "ExitAddress") && !scan_whole_published(take_word(&rest), &scanned))
		reader_add(reader, &scanned);
	else if (slice_is(keyword, "ExitAddress"))
		reader_skip(reader, line, scan_not_an_address);
	else if (!is_chosen("ExitNode,Published,LastStatus,Downloaded,@type", keyword))
		reader_skip_other(reader, line);
}

static enum vote vote_tor(struct slice line)
{
	return take_keyword(&line, "ExitAddress") ? VOTE_CERTAIN : VOTE_NO;
}

const struct form form_apache = { .name = "Apache", .vote = vote_apache, .read = read_apache };
const struct form form_tor = { .name = "Tor", .vote = vote_tor, .read_line = read_tor_line };
