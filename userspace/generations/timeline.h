/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* When an address entered and left each list, as far back as the generations on record go. */
#pragma once

#include "generations/generation.h"

enum crossing_kind {
	CROSSING_ENTERED,
	CROSSING_LEFT,
	CROSSING_WAS_THERE, /* the list held it already in the oldest generation on record */
};

struct list_crossing {
	uint64_t generation;
	time_t time;
	char list[BW_NAME_BYTES];
	enum crossing_kind kind;
};

/*
 * Appends a struct list_crossing for each, from the generation @newest back. A list holds @subject
 * while the sources of one of its entries overlap those of @subject.
 */
void timeline_find(struct vec *crossings, uint64_t newest, const struct entry *subject);

/* Only the last crossing of each list that holds @subject in @newest. */
void timeline_find_last(struct vec *crossings, uint64_t newest, const struct entry *subject);
