/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A piece of text that is not copied and not terminated. The take functions shorten it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Numbers are read a word at a time, so this many readable bytes must follow every slice. */
#define SLICE_PADDING 16

/* For the few functions whose call would cost as much as their work, on every line. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

struct slice {
	const char *at;
	const char *end;
};

/* The arguments of "%.*s". */
#define SLICE_ARGS(slice) (int)slice_length(slice), (slice).at

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline size_t slice_length(struct slice text)
{
	return text.end - text.at;
}

/* It has no padding, so it is not for the scanner's addresses. */
static inline struct slice slice_of(const char *text)
{
	return (struct slice){ text, text + strlen(text) };
}

static inline bool slice_empty(struct slice text)
{
	return text.at == text.end;
}

/* The first byte, or NUL. */
static inline char slice_peek(struct slice text)
{
	return text.at < text.end ? *text.at : '\0';
}

static inline const char *slice_find(struct slice text, char c)
{
	return memchr(text.at, c, slice_length(text));
}

static inline bool slice_starts(struct slice text, const char *prefix)
{
	return slice_length(text) >= strlen(prefix) && !memcmp(text.at, prefix, strlen(prefix));
}

static inline bool slice_equal(struct slice a, struct slice b)
{
	return slice_length(a) == slice_length(b) &&
	       (slice_empty(a) || !memcmp(a.at, b.at, slice_length(b)));
}

static inline bool slice_equal_any_case(struct slice a, struct slice b)
{
	return slice_length(a) == slice_length(b) &&
	       (slice_empty(a) || !strncasecmp(a.at, b.at, slice_length(b)));
}

static inline bool slice_is(struct slice text, const char *word)
{
	return slice_length(text) == strlen(word) && slice_starts(text, word);
}

static inline bool slice_is_any_case(struct slice text, const char *word)
{
	return slice_equal_any_case(text, slice_of(word));
}

static inline bool slice_contains(struct slice text, const char *part)
{
	return memmem(text.at, slice_length(text), part, strlen(part));
}

static inline bool take(struct slice *text, const char *prefix)
{
	if (!slice_starts(*text, prefix))
		return false;
	text->at += strlen(prefix);
	return true;
}

/* Returns whether there were any. */
static inline bool take_blanks(struct slice *text)
{
	const char *const start = text->at;
	const char *at = start;

	while (at < text->end && is_blank(*at))
		at++;
	text->at = at;
	return at != start;
}

/* Takes the text up to the next blank, and the blanks after it. */
static inline struct slice take_word(struct slice *text)
{
	struct slice word = { text->at, text->at };

	while (word.end < text->end && !is_blank(*word.end))
		word.end++;
	text->at = word.end;
	take_blanks(text);
	return word;
}

/* Takes the next word if it is @word. */
static inline bool take_keyword(struct slice *text, const char *word)
{
	struct slice rest = *text;

	if (!take(&rest, word) || !(take_blanks(&rest) || slice_empty(rest)))
		return false;
	*text = rest;
	return true;
}

static inline struct slice slice_trim(struct slice text)
{
	take_blanks(&text);
	while (text.at < text.end && is_blank(text.end[-1]))
		text.end--;
	return text;
}

/* The text before the first @c, or all of it. */
static inline struct slice slice_before(struct slice text, char c)
{
	return (struct slice){ text.at, slice_find(text, c) ?: text.end };
}

/* Takes the next trimmed item of a list. After the last, @rest is no longer a slice. */
static inline bool take_item(struct slice *rest, char separator, struct slice *item)
{
	if (!rest->at)
		return false;
	*item = slice_before(*rest, separator);
	rest->at = item->end < rest->end ? item->end + 1 : NULL;
	*item = slice_trim(*item);
	return true;
}
