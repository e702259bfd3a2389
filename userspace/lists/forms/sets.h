/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The named sets of a firewall's dump. One may be a whitelist, so two of a family need a choice. */
#pragma once

#include "lists/reader.h"

struct set {
	struct slice name; /* a terminated copy */
	bool has_family[BW_FAMILIES];
	bool chosen;
	bool foreign; /* of ports, pairs or anything else that is not addresses */
	bool filled;
	bool swapped;
	bool holds_networks; /* so a deletion removes one element, not its addresses */
	uint32_t netmask;    /* each address stands for its prefix of this length, if not 0 */
};

struct sets {
	struct reader *reader;
	struct vec all; /* struct set */
	size_t recent;
};

/* The set of this name, new if need be. It is valid until the next call. */
struct set *sets_get(struct sets *sets, struct slice name);

/* Whether to read the @entry of @set that was scanned from @text. With an @error, it is skipped. */
static inline bool set_takes(struct reader *reader, struct set *set, const struct entry *entry,
			     struct slice text, const char *error)
{
	if (error && set->chosen)
		reader_skip(reader, slice_trim(text), error);
	if (error)
		return false;
	set->has_family[entry->family] = true;
	set->filled = true;
	return set->chosen;
}

/* Adds an element, with @options such as `timeout 5 comment "scan" nomatch`. */
void sets_add(struct reader *reader, const struct scanned *scanned, struct slice options);

/* Refuses the file if @command empties a set that has been read. */
void sets_empty(struct sets *sets, const struct set *set, const char *command);

/* Once all is read: refuses the file if the choice is unclear or wrong, and frees @sets. */
void sets_finish(struct sets *sets);
