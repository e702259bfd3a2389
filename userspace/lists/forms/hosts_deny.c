// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* TCP Wrappers' DAEMONS : CLIENTS [: OPTIONS], as in hosts_access(5) and hosts_options(5). */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"
#include "lists/spans.h"

#define EXCEPT_DEPTH_MAX 8

static bool is_separator(char c)
{
	return is_blank(c) || c == ',';
}

static bool ends_clients(struct slice text)
{
	return slice_empty(text) || *text.at == ':' || *text.at == '#';
}

/* Takes the separators before a client. False if none is left. */
static bool next_client(struct slice *text)
{
	while (is_separator(slice_peek(*text)))
		text->at++;
	return !ends_clients(*text);
}

static inline bool take_daemons(struct slice *line)
{
	const char *at = line->at;
	struct slice word;
	struct bw_addr addr;

	while (at < line->end && *at != ':' &&
	       (is_letter(*at) || is_digit(*at) || is_separator(*at) || *at == '.' || *at == '_' ||
		*at == '-' || *at == '@'))
		at++;
	if (at == line->end || *at != ':' || !is_letter(*line->at))
		return false;
	/* The colon may be an address's own. */
	for (word = (struct slice){ at, line->end }; word.at > line->at && !is_blank(word.at[-1]);)
		word.at--;
	if (scan_ipv6(&word, &addr))
		return false;
	line->at = at + 1;
	return true;
}

/* Takes one client, even a bad one. */
static const char *scan_client(struct slice *text, struct scanned *out)
{
	const struct slice start = *text;
	const char *error = *text->at == '[' ? scan_published(text, out) : scan_span(text, out);

	if (error == scan_not_an_address) {
		*text = start;
		if (scan_leading_octets(text, out) && !is_digit(text->at[-1]))
			error = NULL;
	}
	if (!error && (ends_clients(*text) || is_separator(*text->at)))
		return NULL;
	while (!ends_clients(*text) && !is_separator(*text->at))
		text->at++;
	if (slice_is_any_case((struct slice){ start.at, text->at }, "ALL"))
		return "ALL is no entry; write 0.0.0.0/0 and ::/0 to block everyone";
	return error ?: scan_trailing_text;
}

static bool take_except(struct slice *text)
{
	const size_t length = strlen("EXCEPT");

	if (slice_length(*text) < length || strncasecmp(text->at, "EXCEPT", length) != 0 ||
	    (slice_length(*text) > length && !is_separator(text->at[length])))
		return false;
	text->at += length;
	return true;
}

/* Reads "A EXCEPT B EXCEPT C", which is A without (B without C), for one family. */
static const char *scan_clients(struct slice text, struct spans *result)
{
	struct spans levels[EXCEPT_DEPTH_MAX + 1];
	const char *error = NULL;
	struct scanned client;
	int depth = 0;

	levels[0] = *result;
	while (!error && next_client(&text)) {
		if (depth < EXCEPT_DEPTH_MAX && take_except(&text))
			levels[++depth] = (struct spans){ .family = result->family };
		else if (scan_client(&text, &client) || client.masked)
			error = "EXCEPT can be honoured only between well-formed addresses";
		else if (client.entry.family == result->family)
			spans_add(&levels[depth], &client.entry.src);
	}
	for (; depth >= 0; depth--) {
		AUTO_SPANS struct spans removed = *result;

		spans_merge(&levels[depth]);
		*result = spans_subtract(&levels[depth], &removed);
		spans_free(&levels[depth]);
	}
	return error;
}

static void read_excepting(struct reader *reader, struct slice line, struct slice clients)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		AUTO_SPANS struct spans denied = { .family = family };
		const char *error = scan_clients(clients, &denied);

		if (error) {
			reader_skip(reader, line, error);
			return;
		}
		spans_to_list(&denied, &reader->list, reader->line);
	}
	reader->good_lines++;
}

static bool has_except(struct slice clients)
{
	struct scanned client;

	while (next_client(&clients)) {
		if (take_except(&clients))
			return true;
		scan_client(&clients, &client);
	}
	return false;
}

/* The option `allow` comes last, as does sendmail's OK. Other files write "whitelist: ADDRESS". */
static bool is_allowing(struct slice line)
{
	struct slice word = slice_trim(slice_before(line, '#'));
	const char *const start = word.at;

	for (word.at = word.end; word.at > start && is_letter(word.at[-1]);)
		word.at--;
	if (action_of(slice_trim(slice_before(line, ':'))) == ACTION_ALLOW)
		return true;
	if (slice_is(word, "OK") || slice_is(word, "RELAY"))
		return !slice_find(line, '(');
	return action_of(word) == ACTION_ALLOW &&
	       slice_trim((struct slice){ start, word.at }).end[-1] == ':';
}

static void read_clients(struct reader *reader, struct slice line, struct slice clients,
			 bool allows)
{
	const char *first_error = next_client(&clients) ? NULL : "the rule has no client";
	struct scanned client;

	while (next_client(&clients)) {
		const char *const start = clients.at, *error = scan_client(&clients, &client);

		if (error && (slice_is((struct slice){ start, clients.at }, "RELAY") ||
			      action_of((struct slice){ start, clients.at })))
			continue;
		if (error)
			first_error = first_error ?: error;
		else if (allows)
			exceptions_add(reader, &client.entry,
				       slice_is_any_case(slice_before(line, ':'), "connect") ||
						       label_allows(slice_before(line, ':')) ?
					       REACH_WIDER :
					       REACH_LATER);
		else
			reader_add(reader, &client);
	}
	if (first_error)
		reader_skip(reader, line, first_error);
}

static void read_rule(struct reader *reader, struct slice line, struct slice clients)
{
	const bool allows = is_allowing(line), excepts = has_except(clients);

	if (allows && excepts)
		reader_refuse(reader, reader->line,
			      "a rule with both EXCEPT and allow is not supported; split it");
	else if (excepts)
		read_excepting(reader, line, clients);
	else
		read_clients(reader, line, clients, allows);
}

static void read_hosts_deny(struct reader *reader)
{
	struct scanned client;
	struct slice line;

	while (reader_next_continued(reader, &line)) {
		struct slice clients = line, rest;

		if (!take_daemons(&clients)) {
			reader_skip_other(reader, line);
			continue;
		}
		rest = clients;
		take_blanks(&rest);
		if (!scan_span(&rest, &client) && slice_empty(rest) &&
		    action_of((struct slice){ line.at, clients.at - 1 }) != ACTION_ALLOW)
			reader_add(reader, &client);
		else
			read_rule(reader, line, clients);
	}
}

static enum vote vote_hosts_deny(struct slice line)
{
	struct scanned client;

	if (!take_daemons(&line) || !next_client(&line))
		return VOTE_NO;
	/* The lines that continue it would pass for a plain list. */
	if (line.end[-1] == '\\')
		return VOTE_CERTAIN;
	return slice_starts(line, "ALL") || scan_resembles_address(line) ||
	       !scan_client(&line, &client);
}

const struct form form_hosts_deny = { .name = "hosts.deny",
				      .vote = vote_hosts_deny,
				      .read = read_hosts_deny };
