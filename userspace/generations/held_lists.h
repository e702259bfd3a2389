/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The lists that a generation holds: their names, settings and digests, but not their entries. */
#pragma once

#include "base/memory.h"
#include "lists/coverage.h"
#include "lists/list.h"

enum held_flag {
	HELD_MEASURED = 1 << 0,	   /* @accepted is known */
	HELD_FETCHED = 1 << 1,	   /* it is a feed's */
	HELD_BY_HAND = 1 << 2,	   /* a command line named it, so nothing refreshes it */
	HELD_ROLLED_BACK = 1 << 3, /* nothing refreshes it until `update NAME` or `load` */
	HELD_LEFT_OUT = 1 << 4,	   /* not in force; kept for the guard to compare with */
	HELD_ALLOWANCES = 1 << 5,  /* it joins the allowlist, and is no list of the image */
};

/* The lists of the `allow` files are named so, followed by their paths. */
#define ALLOW_FILES "(allow)"

/* One list of a generation. */
struct held_list {
	char name[BW_NAME_BYTES];
	char *settings;		     /* as list_settings_text() gives them */
	struct list_options options; /* what follows from @settings */
	uint64_t digest;	     /* of its entries, or 0 if it has none on record */
	uint64_t count;
	uint64_t peak; /* of an allowlist: the highest earlier @count since one was accepted */
	struct coverage accepted;
	uint32_t flags;
};

/* These are for an array of struct held_list, which owns their settings. */
struct held_list *held_lists_add(struct vec *lists, const struct held_list *list);
void held_lists_add_all(struct vec *lists, const struct vec *more);
void held_lists_add_under(struct vec *lists, const struct vec *more, const char *section);
struct held_list *held_lists_find(const struct vec *lists, const char *name);
void held_lists_remove(struct vec *lists, struct held_list *list);
void held_lists_remove_under(struct vec *lists, const char *section);
void held_lists_free(struct vec *lists);
#define AUTO_HELD_LISTS __attribute__((cleanup(held_lists_free)))

/* Whether the list @name is @section's own, or a file of its directory. */
bool name_is_under(const char *name, const char *section);

/* The first of @lists that is under @section and in force, or NULL. */
const struct held_list *held_lists_find_under(const struct vec *lists, const char *section);

/* Whether any of @lists under @section, or with NULL any at all, has every one of @flags. */
bool held_lists_have(const struct vec *lists, const char *section, uint32_t flags);

/* Of the entries of all @lists under @section, or 0 if there are none. */
uint64_t held_lists_digest(const struct vec *lists, const char *section);

static inline bool held_is_in_image(const struct held_list *list)
{
	return !(list->flags & (HELD_LEFT_OUT | HELD_ALLOWANCES));
}

static inline bool held_allows(const struct held_list *list)
{
	return list->options.allowlist && !(list->flags & HELD_LEFT_OUT);
}

/* Whether the two give the same verdicts. Either may be NULL. */
bool held_is_same(const struct held_list *a, const struct held_list *b);
