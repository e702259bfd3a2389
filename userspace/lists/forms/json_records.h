/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The records of a JSON file. A member that says something of an address may come after it, or
 * around it, so each entry waits until its record ends.
 */
#pragma once

#include "lists/columns.h"
#include "lists/forms/json_tokens.h"

#define JSON_VALUE_BYTES 255
#define JSON_PATH_BYTES 200
#define JSON_KEPT_MAX 12

/* What is known of all the members of one name. The places of a row's array are named 1, 2 ... */
struct member {
	struct column column;
	size_t length;	     /* of its name */
	struct member *next; /* that followed it last */
	uint32_t conditions; /* that are about it, or about a path that ends in it */
	bool in_choice;	     /* the same, of --column */
	bool describes, allows, names_addresses;
	bool groups;   /* as "geo" does, it only groups members of the object around it */
	bool integers; /* a number in it is an address */
	/* Of its first entry, if it has any. The top has depth 1. */
	uint32_t entry_depth;
	char entry_path[JSON_PATH_BYTES];
	/* The first line on which a record has an address only inside the text of this member. */
	uint32_t unread_line;
	/* Other strings, which were bad lines if an entry follows. */
	uint64_t strays;
	uint32_t stray_line;
	char stray[JSON_VALUE_BYTES + SLICE_PADDING];
};

/* A value that outlives the window. */
struct kept_value {
	struct member *member;
	uint32_t length;
	char text[128 + SLICE_PADDING];
};

/* An open object or array. */
struct frame {
	struct member *member; /* that the next value belongs to */
	bool is_object;
	bool is_record;	      /* it stands by itself, in an array, or under an address */
	bool is_row;	      /* an array in an array */
	bool ignored, chosen; /* by the members around that value */
	bool under_address;   /* that value is */
	bool unread_array;
	bool has_own[BW_FAMILIES];
	/* The members under which each family's addresses were found. */
	const struct member *holder[BW_FAMILIES], *rival[BW_FAMILIES];
	/* In a record: the last member with an address in an inner object, and that object. */
	const struct member *inner[BW_FAMILIES], *inner_holder[BW_FAMILIES];
	uint64_t first; /* the number of the first entry in it */
	uint64_t own;	/* that of its last own entry, plus 1; or 0 */
	struct member *own_member;
	struct member *unread; /* that has an address inside other text */
	/* The conditions that it has a member for, those of its own members, and those that hit. */
	uint32_t seen, seen_own, hits;
	struct facts facts;
	uint32_t kept_count;
	struct kept_value kept[JSON_KEPT_MAX];
};

struct records {
	struct reader *reader;
	struct vec waiting;
	struct vec comments; /* bytes */
	uint64_t done;	     /* entries that left @waiting by its front */
	uint32_t unsettled;  /* the conditions that some of those had no member for */
	struct frame *top;
	struct frame frames[JSON_DEPTH_MAX + 1];
};

static inline struct slice kept_text(const struct kept_value *kept)
{
	return (struct slice){ kept->text, kept->text + kept->length };
}

void records_open(struct records *records, bool is_object);
void records_close(struct records *records);

/* An entry of the innermost frame. */
void records_add(struct records *records, const struct scanned *scanned);

/* A value of that frame's member, which has a role. */
void records_keep(struct records *records, struct slice text);

/* Gives the waiting entries to the reader. */
void records_flush(struct records *records);
