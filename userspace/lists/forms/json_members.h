/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The names of a JSON file's members, and the paths by which options choose among them. */
#pragma once

#include "lists/forms/json_records.h"

#define MEMBERS_MAX 256

struct members {
	struct member *recent;
	size_t count;
	struct member all[MEMBERS_MAX];
	/* Names past the limit, such as the ids of records, share one place at each depth. */
	struct member spare[JSON_DEPTH_MAX + 1];
};

static inline bool member_is_named(const struct member *member, struct slice name)
{
	return member->length == slice_length(name) &&
	       !memcmp(member->column.name, name.at,
		       member->length < COLUMN_NAME_BYTES ? member->length : COLUMN_NAME_BYTES - 1);
}

struct member *members_find(struct members *members, const struct records *records,
			    struct slice name);

/* The same, but quicker, since records repeat their members in order. */
static inline struct member *members_next(struct members *members, const struct records *records,
					  struct slice name)
{
	struct member *member = members->recent->next;

	if (!member || !member_is_named(member, name))
		member = members_find(members, records, name);
	members->recent = member;
	return member;
}

/* Whether --column chooses the member at hand. */
bool members_is_chosen(struct records *records);

/* Tests a value of that member, and notes the result on the object that it speaks for. */
void members_test(struct records *records, struct slice value);

/* The path of the member that @frame is at, such as ".parent.prefix". The caller frees it. */
char *members_path(const struct records *records, const struct frame *frame);
