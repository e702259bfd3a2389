/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The entries, bans and allowances behind the verdicts on some addresses or flows. */
#pragma once

#include "bans/ban.h"
#include "generations/loaded_lists.h"
#include "generations/timeline.h"
#include "image/allow.h"
#include "kernel/slot.h"

struct list_reason {
	const struct list *list;
	struct entry entry; /* not for a text key */
	uint32_t line;
	struct list_crossing since; /* when the list came to hold the key; all zero if unknown */
	bool applies;		    /* false for a port rule, when the key is an address alone */
	bool of_destination; /* it bears on the key's destination, or on an address alone only as
				one */
	bool lacking;	 /* the list is inverted, and @entry is the key's address, which it lacks */
	bool elsewhere;	 /* the list does not apply on the interface in question */
	bool exempt;	 /* the list exempts the key's source or destination */
	int local_block; /* the one that the entry was cut around at this key, or -1 */
};

/* All zero is empty. For addresses alone, it also has the port rules on those sources. */
struct reasons {
	struct vec lists;      /* struct list_reason */
	struct vec exceptions; /* struct list_reason: rows that say not to block */
	struct vec bans;       /* struct ban */
	struct allowances allowances;
	struct loaded_lists loaded;
	bool unrecorded;  /* the lists hold entries that were not saved */
	bool approximate; /* hosts that no list holds may be blocked */
};

/* @subject is any entry. The instance is locked. The bans' strings last as long as @slots. */
void reasons_find(struct reasons *reasons, const struct slots *slots, const struct entry *subject);

/* Whether @entry holds some of @subject. No port rule holds addresses alone. */
bool reason_applies(const struct entry *entry, const struct entry *subject);

/* Lists of destinations are asked about a flow only if its destination is not `*`. */
bool subject_has_destination(const struct entry *subject);

/* The flow entry of the packets that would come back. */
struct entry entry_mirror(const struct entry *entry);

void reasons_find_text(struct reasons *reasons, const struct bw_filter *filter, const char *text);

/* Sets each @since. It may read much of the history, so hold no lock. */
void reasons_date(struct reasons *reasons, const struct bw_header *image,
		  const struct entry *subject);

void reasons_free(struct reasons *reasons);
#define AUTO_REASONS __attribute__((cleanup(reasons_free)))
