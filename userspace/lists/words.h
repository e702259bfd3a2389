/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the text around entries looks like: spaces, comments, names, titles and labels. */
#pragma once

#include "lists/block.h"

struct slice trim_unusual_spaces(struct slice text);

/* Trims blanks, and what editors leave: no-break and zero-width spaces, a BOM, form feeds. */
static inline struct slice trim_spaces(struct slice text)
{
	if (slice_empty(text) || ((signed char)text.at[0] > ' ' && (signed char)text.end[-1] > ' '))
		return text;
	return trim_unusual_spaces(text);
}

/* Whether trimmed @text is empty or a comment. */
static inline bool is_comment(struct slice text)
{
	return slice_empty(text) || *text.at == '#' || *text.at == ';' || slice_starts(text, "//");
}

/* Whether it starts as 2024-01-17 or 07:44 does. */
static inline bool is_date(struct slice text)
{
	return slice_length(text) >= 5 && is_digit(*text.at) &&
	       (text.at[4] == '-' || text.at[2] == ':');
}

/* Takes a word in which blanks between double quotes do not count. */
struct slice take_quoted_word(struct slice *text);
/* Takes the text from an opening double quote to the closing one. */
void take_quoted(struct slice *text);
struct slice unquote(struct slice text);

/* Takes the padded @text up to the first of the constant @stops that is outside double quotes. */
static ALWAYS_INLINE struct slice take_until(struct slice *text, const char *stops)
{
	const char *const start = text->at;

	for (;;) {
		const block_t block = block_at(text->at);
		block_t found = block == '"';
		uint32_t count;

#pragma GCC unroll 8
		for (size_t i = 0; i < strlen(stops); i++)
			found |= block == (signed char)stops[i];
		count = __builtin_ctz(block_bits(found) | block_past_end(*text));
		text->at += count;
		if (slice_peek(*text) == '"')
			take_quoted(text);
		else if (count < sizeof(block_t))
			return (struct slice){ start, text->at };
	}
}

/* Whether @text, with only its letters and digits and in lower case, is in " these words ". */
bool is_among(struct slice text, const char *words);

/* Whether it starts with one of the comma-separated @prefixes, in either case. */
bool starts_with_any(struct slice text, const char *prefixes);

bool is_markup(struct slice line);
bool is_host_name(struct slice word);
/* A domain, a URL, or an ad blocker's rule. */
bool is_text_key(struct slice line);
/* The names that hosts files give to the machine itself. */
bool is_localhost_name(struct slice word);
/* Whether @text starts as the names of a hosts row do. */
bool starts_with_name(struct slice text);
/* Words, as in a title or a header, and no attempt at an entry. */
bool is_prose(struct slice line);

/* Whether a column or member of this name describes an entry, and is not one. */
bool label_describes(struct slice label);
/* Whether this name or value says "do not block". */
bool label_allows(struct slice label);
/* Whether it is what a header calls its column of addresses. */
bool label_is_address(struct slice label);

/* Whether @name is one of the comma-separated @choices. */
bool is_chosen(const char *choices, struct slice name);
