/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A live ban or allowance, and its line of text:
 * ENTRY [ban|allow] [for=TIME] [owner=NAME] [host=ADDRESS] [since=DATE] [forced] [note=TEXT]
 */
#pragma once

#include <stdio.h>

#include "base/units.h"
#include "filter/live.h"
#include "lists/syntax.h"

#define BAN_OWNER_MAX 63
#define BAN_NOTE_MAX 1023
#define BAN_LONG_EXPIRED 1
#define BAN_NO_DATE (-1)

/* It does not own its strings, which are printable and never NULL. */
struct ban {
	struct entry entry;
	uint32_t list;	/* enum bw_live_list */
	uint64_t until; /* bw_now() at its end, or BW_FOREVER */
	const char *owner;
	const char *note;
	/* The IPv6 host that the entry was widened from, or zero. Each keeps a ban of its own. */
	struct bw_addr host;
	uint32_t since; /* seconds since 1970 when it was made, or 0 */
	bool replaces;	/* adding it may shorten the one in force */
	bool forced;	/* the operator wants it even on a host that this one needs */
};

static inline struct ban ban_of(struct entry entry, enum bw_live_list list, uint64_t until)
{
	return (struct ban){
		.entry = entry, .list = list, .until = until, .owner = "", .note = ""
	};
}

/* A lift is a ban that has expired already. Adding it ends the one that it replaces. */
static inline void ban_make_lift(struct ban *ban)
{
	ban->until = BAN_LONG_EXPIRED;
	ban->replaces = true;
}

static inline bool ban_is_lift(const struct ban *ban)
{
	return ban->replaces && ban->until <= BAN_LONG_EXPIRED;
}

static inline bool ban_has_host(const struct ban *ban)
{
	return bw_addr_high(&ban->host) || bw_addr_low(&ban->host);
}

/* Orders bans by what tells one from another: the entry, the owner, the host and the kind. */
int ban_compare(const void *left, const void *right);

/* Each returns NULL, or a static phrase that says what is wrong. */
const char *ban_check_owner(const char *owner);
const char *ban_check_note(const char *note);
const char *ban_parse_entry(const char *text, size_t length, struct ban *ban);

/*
 * @ban comes in with the values for what @line leaves out, and goes out pointing into @line, which
 * is changed. Sets @blank for an empty line or a comment.
 */
const char *ban_parse(char *line, struct ban *ban, bool *blank);

/* The same, but the value of until= goes to @date as it is. Without one, @date is left alone. */
const char *ban_parse_dated(char *line, struct ban *ban, int64_t *date, bool *blank);

/* One line that ban_parse() reads back. */
void ban_print(FILE *out, const struct ban *ban);

/* The journal's line: it has `forced`, and unless it is permanent until=@date. */
void ban_print_dated(FILE *out, const struct ban *ban, int64_t date);

static inline const char *ban_kind(const struct ban *ban)
{
	return ban->list == BW_LIVE_ALLOW ? "allow" : "ban";
}

/* In nanoseconds. @ban is not permanent. */
uint64_t ban_time_left(const struct ban *ban);
