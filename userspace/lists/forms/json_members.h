/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The names of a JSON file's members, and the paths by which options choose among them. */
#pragma once

#include <sys/param.h>

#include "lists/forms/json_records.h"

#define MEMBERS_MAX 256

struct members {
	struct member *recent;
	size_t count;
	struct member all[MEMBERS_MAX];
	/* Names past the limit, such as the ids of records, share one place at each depth. */
	struct member spare[JSON_DEPTH_MAX + 1];
};

/* @name is padded, here and below. */
static inline bool member_is_named(const struct member *member, struct slice name)
{
	const char *const known = member->column.name;

	if (member->length != slice_length(name))
		return false;
	if (member->length > sizeof(block_t))
		return !memcmp(known, name.at, MIN(member->length, COLUMN_NAME_BYTES - 1));
	return !~(block_bits(block_at(known) == block_at(name.at)) | ~0U << member->length);
}

struct member *members_find(struct members *members, const struct records *records,
			    struct slice name);

/* The member that came next last time, if it has this @name. Records repeat theirs in order. */
static inline struct member *members_expect(struct members *members, struct slice name)
{
	struct member *member = members->recent->next;

	return member && member_is_named(member, name) ? member : NULL;
}

/* Whether --column chooses the member at hand. */
bool members_is_chosen(struct records *records);

/* Tests a value of that member, and notes the result on the object that it speaks for. */
void members_test(struct records *records, struct slice value);

/* The path of the member at hand, such as ".parent.prefix". */
void members_path(const struct records *records, char path[JSON_PATH_BYTES]);
