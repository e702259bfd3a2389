/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A generation: one policy, with all that it takes to build it again, and who made it. Once it is
 * on record it never changes. The image in force names its generation by number.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "config/config.h"
#include "image/sizing.h"
#include "lists/coverage.h"

enum held_flag {
	HELD_MEASURED = 1 << 0,	   /* @accepted is known */
	HELD_FETCHED = 1 << 1,	   /* it is a feed's */
	HELD_BY_HAND = 1 << 2,	   /* a command line named it, so nothing refreshes it */
	HELD_ROLLED_BACK = 1 << 3, /* nothing refreshes it until the operator says so */
	HELD_LEFT_OUT = 1 << 4,	   /* it is not in force, but its next version is judged by it */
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
struct held_list *held_lists_find(const struct vec *lists, const char *name);
void held_lists_remove(struct vec *lists, struct held_list *list);
void held_lists_remove_under(struct vec *lists, const char *section);
void held_lists_free(struct vec *lists);
#define AUTO_HELD_LISTS __attribute__((cleanup(held_lists_free)))

/* Whether the list @name is @section's own, or a file of its directory. */
bool name_is_under(const char *name, const char *section);

/* The first of @lists that is under @section and in force, or NULL. */
const struct held_list *held_lists_find_under(const struct vec *lists, const char *section);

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

/* All zero is no generation, and the empty policy. */
struct generation {
	uint64_t number;
	uint64_t parent; /* what `rollback` returns to, or 0 */
	time_t made;
	char *command;
	char *user;

	struct config config; /* what the timers follow; its text is NULL if none was ever read */
	struct vec lists;     /* struct held_list */
	struct vec displaced; /* struct held_list: configured ones, for when those by hand go */
	bool by_hand;	      /* the lists of a command line replaced all configured ones */
	struct vec
		limits_by_hand; /* struct limit: each replaces or removes a configured namesake */
	struct approx_request approx;
	uint64_t filter_file; /* the digest of the one that holds the lists, or 0 */
};

/* False, with no cause set, if it is not on record or is damaged. */
bool generation_read(struct generation *generation, uint64_t number, struct error *error);

/* The same, but it fails with a cause. */
int generation_require(struct generation *generation, uint64_t number, struct error *error);

bool generation_number_parse(const char *text, uint64_t *number);

/* Puts it on record, as made now, by this user and this @command, or this process's if NULL. */
void generation_write(struct generation *generation, const char *command, struct error *error);

/* Replaces @to with the policy of @from, and its number. */
void generation_copy(struct generation *to, const struct generation *from, struct error *error);

/* Whether they differ in nothing but their numbers and their making. */
bool generation_equal(const struct generation *a, const struct generation *b);

/* The limits that it puts in force, of struct limit, in their order. Free the result. */
struct vec generation_limits(const struct generation *generation);

/* Whether the lists and limits of one image serve both, and whether one allowlist does. */
bool generation_same_lists(const struct generation *a, const struct generation *b);
bool generation_same_allowlist(const struct generation *a, const struct generation *b);

/* The order of the image's lists counts. This puts the others after them, in one fixed order. */
void generation_sort(struct generation *generation);

bool generation_is_allowlist(const struct generation *generation, const char *name);

/* Whether it has entries or a filter file with this digest. */
bool generation_names(const struct generation *generation, uint64_t digest);

void generation_free(struct generation *generation);
#define AUTO_GENERATION __attribute__((cleanup(generation_free)))
