// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ban.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "lists/syntax.h"

#define BLANKS " \t\r"
#define DATE_AHEAD_MAX (101 * 366 * 86400LL)

const char *ban_check_owner(const char *owner)
{
	if (strlen(owner) > BAN_OWNER_MAX || strchr(owner, ' ') ||
	    !text_is_printable(owner, strlen(owner)))
		return "an owner is one word of at most 63 bytes";
	return NULL;
}

const char *ban_check_note(const char *note)
{
	if (strlen(note) > BAN_NOTE_MAX)
		return "a note is at most 1023 bytes";
	return text_is_printable(note, strlen(note)) ? NULL : "a note is printable UTF-8 text";
}

const char *ban_parse_entry(const char *text, size_t length, struct ban *ban)
{
	bool masked = false;
	const char *problem = entry_parse(text, length, &ban->entry, &masked);

	if (!problem && masked)
		return "the prefix has host bits set; write the host or the network";
	return problem;
}

static char *after(char *word, const char *prefix)
{
	return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

/* No part of an entry starts with '#' or ';', holds '=', or is one of the two kinds. */
static bool ends_entry(const char *word, size_t length)
{
	return *word == '#' || *word == ';' || memchr(word, '=', length) ||
	       (length == 3 && !memcmp(word, "ban", 3)) ||
	       (length == 5 && !memcmp(word, "allow", 5));
}

/* A date that has passed gives an expiry that has. */
static const char *parse_date(const char *text, struct ban *ban)
{
	const int64_t now = time(NULL);
	char *end;
	const int64_t date = strtoll(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || date > now + DATE_AHEAD_MAX)
		return "until= takes seconds since 1970";
	ban->until = date > now ? bw_now() + (date - now) * BW_SECOND : 1;
	return NULL;
}

static const char *parse_field(char *word, struct ban *ban)
{
	uint64_t duration;

	if (!strcmp(word, "ban") || !strcmp(word, "allow")) {
		ban->list = *word == 'b' ? BW_LIVE_BAN : BW_LIVE_ALLOW;
		return NULL;
	}
	if (after(word, "owner=")) {
		ban->owner = after(word, "owner=");
		return ban_check_owner(ban->owner);
	}
	if (after(word, "until="))
		return parse_date(after(word, "until="), ban);
	if (!after(word, "for="))
		return "after the entry come only ban, allow, for=, until=, owner= and note=";
	if (!strcmp(word, "for=ever"))
		ban->until = BW_FOREVER;
	else if (duration_parse(after(word, "for="), &duration))
		ban->until = bw_now() + duration;
	else
		return "for= takes a duration such as 90s, 1h30m or 7d";
	return NULL;
}

static const char *parse_fields(char *rest, struct ban *ban)
{
	const char *problem = NULL;

	while (!problem && rest && *(rest += strspn(rest, BLANKS)) && !strchr("#;", *rest)) {
		if (after(rest, "note=")) {
			ban->note = after(rest, "note=");
			return ban_check_note(ban->note);
		}
		problem = parse_field(strsep(&rest, BLANKS), ban);
	}
	return problem;
}

const char *ban_parse(char *line, struct ban *ban, bool *blank)
{
	const size_t length = strlen(line);
	char *end, *word;

	if (length && line[length - 1] == '\r')
		line[length - 1] = '\0';
	line = after(line, UTF8_BOM) ?: line;
	line += strspn(line, BLANKS);
	*blank = !*line || *line == '#' || *line == ';';
	if (*blank)
		return NULL;
	for (end = word = line; *word && !ends_entry(word, strcspn(word, BLANKS));) {
		end = word + strcspn(word, BLANKS);
		word = end + strspn(end, BLANKS);
	}
	return ban_parse_entry(line, end - line, ban) ?: parse_fields(word, ban);
}

uint64_t ban_time_left(const struct ban *ban)
{
	const uint64_t now = bw_now();

	return ban->until > now ? ban->until - now : 0;
}

void ban_print(FILE *out, const struct ban *ban, bool dated)
{
	fprintf(out, "%s\t%s", entry_format(&ban->entry).text, ban_kind(ban));
	if (ban->until == BW_FOREVER)
		fputs("\tfor=ever", out);
	else if (dated)
		fprintf(out, "\tuntil=%" PRIu64,
			(uint64_t)(time(NULL) + ban_time_left(ban) / BW_SECOND + 1));
	else
		fprintf(out, "\tfor=%s", duration_format(ban_time_left(ban)).text);
	if (*ban->owner)
		fprintf(out, "\towner=%s", ban->owner);
	if (*ban->note)
		fprintf(out, "\tnote=%s", ban->note);
	fputc('\n', out);
}
