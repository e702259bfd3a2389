/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The records of a JSON file. A member that says something of an address may come after it, or
 * around it, so each entry waits until its record ends.
 */
#pragma once

#include "lists/reader.h"

#define JSON_DEPTH_MAX 64
#define JSON_NAME_BYTES 64
#define JSON_VALUE_BYTES 255

/* What is known of all the members of one name. */
struct member {
	char name[JSON_NAME_BYTES];
	size_t length;
	struct member *next; /* that followed it last */
	enum role role;
	uint32_t conditions; /* that are about it */
	bool describes, allows, chosen;
	bool may_judge; /* a word in it may be a verdict */
	bool integers;	/* a number in it is an address */
	bool has_entries;
	/* Whether its numbers are the sizes of networks. */
	struct fit as_length, as_count;
	/* The first line on which a record has an address only inside the text of this member. */
	uint32_t unread_line;
	/* Other strings, which were bad lines if an entry follows. */
	uint64_t doubts;
	uint32_t doubt_line;
	char doubt[JSON_VALUE_BYTES + SLICE_PADDING];
};

/* A value that outlives the parser's window. */
struct kept_value {
	struct member *member; /* or NULL, if there is none */
	uint32_t length;
	char text[128 + SLICE_PADDING];
};

/* An open object or array. */
struct frame {
	struct member *member; /* that the next value belongs to */
	bool is_object;
	bool is_record;	      /* it stands by itself, in an array, or under an address */
	bool ignored, chosen; /* by the members around that value */
	bool under_address;   /* that value is */
	/* In an object: the members under which each family's addresses were found. */
	const struct member *holder[BW_FAMILIES], *rival[BW_FAMILIES];
	bool has_own[BW_FAMILIES];
	uint32_t values; /* of its own, that are neither objects nor arrays */
	uint64_t first;	 /* the number of the first entry in it */
	uint64_t own;	 /* that of its last own entry, plus 1; or 0 */
	const struct member *own_member;
	struct member *unread; /* that has an address inside other text */
	bool unread_array;
	uint32_t seen, met; /* conditions */
	struct facts facts;
	struct kept_value last, size, number, comment;
};

struct waiting {
	struct scanned scanned;
	uint32_t line;
	uint32_t met;
	size_t comment; /* where it is in @comments, plus 1; or 0 */
	struct facts facts;
};

struct records {
	struct reader *reader;
	struct vec waiting;
	struct vec comments; /* bytes */
	uint64_t done;	     /* entries that left @waiting by its front */
	size_t depth;
	struct frame frames[JSON_DEPTH_MAX + 1];
};

static inline struct frame *records_top(struct records *records)
{
	return &records->frames[records->depth];
}

void records_open(struct records *records, bool is_object);
void records_close(struct records *records);

/* An entry of the innermost frame. */
void records_add(struct records *records, const struct scanned *scanned);

/* Any other value of that frame. */
void records_note(struct records *records, struct slice text, bool is_number);

/* Gives the waiting entries to the reader. */
void records_flush(struct records *records);

void records_refuse_ambiguous(struct records *records, const struct member *a,
			      const struct member *b);
