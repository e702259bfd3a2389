/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ranges that are open at one address during a sweep, and the class that they come to. */
#pragma once

#include "image/classes.h"

/*
 * Set @classes, and the rest to zero. Classes that differ only in their list have the same terms,
 * and only the first list of those can decide anything.
 */
struct overlap {
	struct classes *classes;
	struct classes terms; /* the classes with no list, to number the terms */
	struct vec terms_of;  /* uint32_t for each class: its terms' number plus one, or 0 */
	struct vec groups;    /* for each number of terms, the open classes */
	struct vec open_terms;
	struct vec deciding; /* for each of @open_terms, the class of the first list */
	struct shared_tail tail;
	bool changed;
	uint32_t class;
	int64_t effort;
};

/* @change is 1 or -1. All rules of @class are of one list. */
void overlap_change(struct overlap *overlap, uint32_t class, int change);

/* May be CLASS_TOO_LARGE. */
uint32_t overlap_class(struct overlap *overlap);

void overlap_free(struct overlap *overlap);
