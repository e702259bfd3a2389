/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A live ban or allowance, and its line of text:
 * ENTRY [ban|allow] [for=TIME] [owner=NAME] [note=TEXT]
 */
#pragma once

#include <stdio.h>

#include "filter/live.h"
#include "lists/entry.h"

#define BAN_OWNER_MAX 63
#define BAN_NOTE_MAX 1023

/* It does not own its strings, which are printable and never NULL. */
struct ban {
	struct entry entry;
	uint32_t list;	/* enum bw_live_list */
	uint64_t until; /* bw_now() at its end, or BW_FOREVER */
	const char *owner;
	const char *note;
};

/* Each returns NULL, or a static phrase that says what is wrong. */
const char *ban_check_owner(const char *owner);
const char *ban_check_note(const char *note);
const char *ban_parse_entry(const char *text, size_t length, struct ban *ban);

/*
 * @ban comes in with the values for what @line leaves out, and goes out pointing into @line, which
 * is changed. Sets @blank for an empty line or a comment.
 */
const char *ban_parse(char *line, struct ban *ban, bool *blank);

/*
 * One line that ban_parse() reads back. With @dated it has until=UNIX-TIME in place of for=TIME,
 * and so keeps its meaning over a reboot.
 */
void ban_print(FILE *out, const struct ban *ban, bool dated);

static inline const char *ban_kind(const struct ban *ban)
{
	return ban->list == BW_LIVE_ALLOW ? "allow" : "ban";
}

/* In nanoseconds. @ban is not permanent. */
uint64_t ban_time_left(const struct ban *ban);
