/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading list files, whatever their form. */
#pragma once

#include "base/error.h"
#include "lists/list.h"

#define LIST_ENTRIES_MAX 250000000

struct read_options {
	bool text;		     /* text keys, not addresses */
	bool as_numbers;	     /* it lists AS numbers, which become text keys */
	bool strict;		     /* an allow file: any bad line refuses it */
	bool allows;		     /* its entries are to be allowed, as under @strict */
	bool force;		     /* take a file although over a tenth of its lines are bad */
	char section[BW_NAME_BYTES]; /* of the configuration, for advice; or empty */
	const char *format;	   /* the name of its form, or NULL to find that from the content */
	const char *column;	   /* of a CSV file, by name or number, or a JSON member; or NULL */
	const char *action_column; /* the one that says whether rows block, "none", or NULL */
	const char *set;	   /* of an ipset, nft or MikroTik dump; or NULL */
	/* Each chooses rows, or is NULL. A row has to meet them all. */
	const char *country;  /* "DE,AT", or "all" */
	const char *asn_list; /* the path of a file with more of @asn */
	const char *asn;      /* "64496,AS64497" */
	const char
		*where; /* conditions, such as "service=CLOUDFRONT" or "2>=3", one on each line */
};

/* Each returns NULL if struct read_options takes @value, or a static phrase that says why not. */
const char *format_check(const char *value);
const char *country_check(const char *value);
const char *asn_check(const char *value);
const char *where_check(const char *value);

struct row_count {
	uint64_t rows;
	uint32_t first_line;
};

struct read_summary {
	const char *form; /* static */
	uint64_t skipped_lines;
	uint64_t masked_entries;     /* had host bits set */
	struct row_count exceptions; /* that say not to block */
	struct row_count networks; /* whose address a length, a count or an end beside it widens */
};

/*
 * Adds the entries of the file at @path, or of stdin for "-", to @list. Messages name the file as
 * @list->path. @summary may be NULL. Returns 0, or -1 after saying why the file is refused.
 */
int list_read(struct list *list, const char *path, const struct read_options *options,
	      struct read_summary *summary, struct error *error);

/* The keys of a list of AS @numbers, after @asn unless that is NULL, as --asn takes them. Free it.
 */
char *asn_join(const char *asn, const struct list *numbers);

/*
 * Turns one LIST argument (FILE, DIRECTORY, -, or NAME= before one of them) into empty lists that
 * have a name and a path, appended to @lists. Refuses a name that is already there.
 */
int lists_expand(struct vec *lists, const char *argument, struct error *error);

/* lists_expand(), and then list_read() for each new list, which gets @options. */
int lists_read(struct vec *lists, const char *argument, const struct list_options *options,
	       const struct read_options *how, struct error *error);

/*
 * Makes one list of @lists, under the name that the first has before any slash. Inverted one by
 * one, two countries' files would each block the other's.
 */
void lists_join(struct vec *lists);
