/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The parsed entries of one version of a list, in a file that their digest names. A version that
 * only the history needs is packed: it is kept as its difference from a later one.
 */
#pragma once

#include "base/error.h"
#include "generations/state_file.h"
#include "lists/list.h"

/* Of a list's name and entries, in any order and on any lines. Never 0. */
uint64_t entries_digest(const struct list *list);

/*
 * The digest leaves out the path, the line numbers and the remarks, so writing the same entries
 * again updates those. @inputs is a digest of the files that they were read from, or 0.
 */
void entries_write(uint64_t digest, const struct list *list, uint64_t inputs, struct error *error);

/* All zero is closed. The lists have no name or options, and their arrays lie in @file. */
struct entries {
	struct state_file file;
	uint64_t inputs;
	struct list list; /* if it is packed, only what it has beyond @base */
	bool is_packed;
	uint64_t base;	     /* the digest of the later version, or 0 */
	struct list lacking; /* what it lacks of @base */
};

/* As state_file_open() and state_file_open_unchecked(). */
bool entries_open(struct entries *entries, uint64_t digest);
bool entries_open_unchecked(struct entries *entries, uint64_t digest);

void entries_close(struct entries *entries);
#define AUTO_ENTRIES __attribute__((cleanup(entries_close)))

/* Packs a version against the later one @base, unless that is 0. It loses its lines and remarks. */
void entries_pack(uint64_t digest, uint64_t base);

/* Fills the empty @list with a copy of a version, packed or not. Every line is 0. */
bool entries_unpack(struct list *list, uint64_t digest);

/* The items from @first up to @end. */
struct run {
	size_t first;
	size_t end;
};

/* One group of @list, which is that of a struct entries. See lists/groups.h. */
struct run entries_group(const struct list *list, enum item_type type, uint32_t group);

/* The runs of such a list in which any item can lie whose source overlaps that of @subject. */
#define RUNS_NEAR 2
void entries_runs_near(const struct list *list, enum item_type type, const struct entry *subject,
		       struct run runs[RUNS_NEAR]);

/* The part of a file that is still to be read. @at is NULL once it has ended too early. */
struct unread {
	const char *at;
	size_t size;
};

/* The next @count items, or NULL. */
const void *unread_take(struct unread *unread, uint64_t count, size_t size);

struct list_sizes {
	uint64_t path_bytes;
	uint64_t count[ITEM_TYPES];
	uint64_t text_bytes;
};

/* Points @list at its path, its items and its text. */
bool unread_take_list(struct unread *unread, const struct list_sizes *sizes, struct list *list);

/* The same for its remarks, which follow those. */
bool unread_take_remarks(struct unread *unread, struct list *list);
