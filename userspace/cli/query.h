/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One key and the filter to ask about it, as `why` and `inspect` take them. */
#pragma once

#include "kernel/slot.h"
#include "links/zoning.h"
#include "lists/entry.h"

/* All zero is closed. */
struct query {
	bool explains; /* set first: KEY may be any entry, and @instance stays locked */

	const char *key; /* as written, or NULL */
	const char *file;
	bool text;
	bool json;
	struct named_interface interface; /* only if it @explains */

	struct instance instance; /* closed for a file */
	struct slots slots;
	struct bw_view file_image;
	struct entry subject;
	uint16_t port;		   /* that came with an address, or 0 */
	struct bw_flow flow;	   /* the first of @subject */
	struct bw_verdict verdict; /* clear if @subject is more than one key */
};

/* Parses --json, --text, --filter and KEY, opens the filter and looks the key up. */
int query_open(struct query *query, const char *arguments, const char *doc, int argc, char **argv);

void query_close(struct query *query);
#define AUTO_QUERY __attribute__((cleanup(query_close)))

static inline const struct bw_view *query_image(const struct query *query)
{
	return &query->slots.filter.slot[BW_SLOT_LISTS];
}

/* "blocked", "clear" or "maybe". */
const char *query_verdict_name(const struct query *query);

/* The name of the list that the verdict names, or NULL. */
const char *query_list(const struct query *query);
const char *query_list_named(const struct query *query, uint32_t list);
