// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/words.h"

#include "lists/scan.h"

#define LABEL_BYTES_MAX 64
#define WORD_BYTES_MAX 32

/* The length of the space that @text starts with, or 0. */
static inline size_t space_length(struct slice text)
{
	const char first = slice_peek(text);

	if (first == ' ' || (first >= '\t' && first <= '\r') || first == '\x1a' || first == '\xa0')
		return 1;
	if (slice_starts(text, "\xc2\xa0"))
		return 2;
	return slice_starts(text, "\xef\xbb\xbf") || slice_starts(text, "\xe2\x80\x8b") ||
			       slice_starts(text, "\xe2\x80\xaf") ||
			       slice_starts(text, "\xe3\x80\x80") ?
		       3 :
		       0;
}

struct slice trim_unusual_spaces(struct slice text)
{
	while (space_length(text))
		text.at += space_length(text);
	for (size_t length = 3; length;) {
		if (length <= slice_length(text) &&
		    space_length((struct slice){ text.end - length, text.end }) == length) {
			text.end -= length;
			length = 3;
		} else {
			length--;
		}
	}
	return text;
}

void take_quoted(struct slice *text)
{
	const char *at = text->at + 1;

	while (at < text->end && *at != '"')
		at += *at == '\\' && at + 1 < text->end ? 2 : 1;
	text->at = at < text->end ? at + 1 : at;
}

struct slice take_quoted_word(struct slice *text)
{
	struct slice word = *text;

	if (slice_peek(*text) != '"')
		return take_word(text);
	take_quoted(text);
	word.end = text->at;
	take_blanks(text);
	return word;
}

struct slice unquote(struct slice text)
{
	if (slice_length(text) >= 2 && text.at[0] == '"' && text.end[-1] == '"')
		return (struct slice){ text.at + 1, text.end - 1 };
	return text;
}

bool starts_with_any(struct slice text, const char *prefixes)
{
	for (size_t length; *prefixes; prefixes += length + !!prefixes[length]) {
		length = strchrnul(prefixes, ',') - prefixes;
		if (slice_length(text) >= length && !strncasecmp(text.at, prefixes, length))
			return true;
	}
	return false;
}

bool is_among(struct slice text, const char *words)
{
	char word[WORD_BYTES_MAX + 3] = " ", *end = word + 1;

	if (slice_length(text) > WORD_BYTES_MAX)
		return false;
	for (const char *at = text.at; at < text.end; at++)
		if (is_letter(*at) || is_digit(*at))
			*end++ = (char)(*at | 0x20);
	*end = ' ';
	return end > word + 1 && strstr(words, word);
}

bool is_markup(struct slice line)
{
	return take(&line, "<") &&
	       starts_with_any(
		       line,
		       "!doctype,?xml,html,head>,body,title>,meta ,!--,h1>,pre>,br,div,/html,/body");
}

bool is_host_name(struct slice word)
{
	const char *const dot = memrchr(word.at, '.', slice_length(word));

	if (!dot || word.end - dot < 3 || !is_letter(dot[1]))
		return false;
	for (const char *at = word.at; at < word.end; at++)
		if (!is_letter(*at) && !is_digit(*at) && (signed char)*at >= 0 &&
		    !strchr(".-_*", *at))
			return false;
	return true;
}

bool is_text_key(struct slice line)
{
	const struct slice word = take_word(&line);

	return is_comment(line) && (is_host_name(slice_before(word, '/')) ||
				    slice_contains(word, "://") || slice_starts(word, "||"));
}

bool is_localhost_name(struct slice word)
{
	const char first = slice_peek(word) | 0x20;

	if (first != 'l' && first != 'i' && first != 'b' && first != '0')
		return false;
	return slice_is_any_case(word, "localhost") || slice_is_any_case(word, "local") ||
	       slice_is_any_case(word, "localhost.localdomain") ||
	       slice_is_any_case(word, "broadcasthost") || slice_is(word, "0.0.0.0") ||
	       (starts_with_any(word, "localhost4,localhost6,ip6-") &&
		(!slice_find(word, '.') || slice_contains(word, ".localdomain")));
}

bool starts_with_name(struct slice text)
{
	const struct slice word = slice_before(take_word(&text), '#');

	return is_host_name(word) || is_localhost_name(word);
}

bool is_prose(struct slice line)
{
	struct slice rest = line;
	bool letters = false, digits = false;

	if (scan_resembles_address(line) || is_text_key(line))
		return false;
	for (const char *at = line.at; at < line.end; at++) {
		letters |= is_letter(*at) || (signed char)*at < 0;
		digits |= is_digit(*at);
	}
	take_word(&rest);
	return !digits || (letters && (!slice_empty(rest) || is_letter(*line.at)));
}

/* Whether some word of "abuse_notes" or "lastComment" starts with one of @stems. */
static bool label_has(struct slice label, const char *stems)
{
	if (slice_length(label) > LABEL_BYTES_MAX)
		return false;
	for (const char *at = label.at; at < label.end; at++) {
		const bool starts_word =
			at == label.at || !is_letter(at[-1]) || (*at <= 'Z' && at[-1] >= 'a');

		if (starts_word && starts_with_any((struct slice){ at, label.end }, stems))
			return true;
	}
	return false;
}

bool label_describes(struct slice label)
{
	return label_has(
		       label,
		       "descr,comment,note,remark,reason,message,title,summary,version,hostname,rdns,ptr") ||
	       is_among(label, " desc meta metadata info tags label ");
}

bool label_allows(struct slice label)
{
	return label_has(label,
			 "allow,whitelist,white_list,except,exclu,exempt,ignore,permit,accept,"
			 "trusted,unblock,unban,delist,deleted,removed,safelist,bypass");
}

bool label_is_address(struct slice label)
{
	return slice_is_any_case(label, "ip address") ||
	       (!slice_find(label, ' ') && label_has(label, "ip,addr,cidr,network,prefix,ioc"));
}

bool is_chosen(const char *choices, struct slice name)
{
	for (struct slice rest = slice_of(choices), choice; take_item(&rest, ',', &choice);)
		if (slice_equal(choice, name))
			return true;
	return false;
}
