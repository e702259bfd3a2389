/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A generation: one policy, with all that it takes to build it again, and who made it. Once it is
 * on record it never changes. The image in force names its generation by number.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "config/config.h"
#include "generations/held_lists.h"
#include "image/sizing.h"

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
	struct vec limits_by_hand; /* struct limit: each overrides the configured one of its name */
	struct approx_request approx;
	uint64_t filter_file; /* the digest of the one that holds the lists, or 0 */
};

/* False, with no cause set, if it is not on record or is damaged. */
bool generation_read(struct generation *generation, uint64_t number);

/* The same, but it fails with a cause. */
int generation_require(struct generation *generation, uint64_t number, struct error *error);

bool generation_number_parse(const char *text, uint64_t *number);

/* Puts it on record, as made now, by this user and this @command, or this process's if NULL. */
void generation_write(struct generation *generation, const char *command, struct error *error);

/* Replaces @to with the policy of @from, and its number. */
void generation_copy(struct generation *to, const struct generation *from);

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
