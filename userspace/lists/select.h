/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Choosing rows by country, AS or any field. Sets of conditions are masks, one bit for each. */
#pragma once

#include "base/memory.h"
#include "lists/fields.h"

#define CONDITIONS_MAX 16

struct reader;

struct condition {
	enum role role;	   /* ROLE_COUNTRY, ROLE_ASN, or ROLE_NONE for the field @name */
	struct slice text; /* as it was given */
	struct slice name, values;
	uint8_t orders; /* which of less, equal and greater meet it */
	double number;
	struct vec wanted; /* the countries or ASes, sorted */
};

struct selection {
	struct condition conditions[CONDITIONS_MAX];
	uint32_t count;
	uint32_t all;
	uint32_t negated;      /* those with != */
	uint32_t naming;       /* those with =. Their rows are entries, even if they allow. */
	uint32_t about[ROLES]; /* those of --country and --asn, by role */
	bool decimal_commas;   /* the file may have them */
	bool every_country;    /* --country all */
	uint32_t seen;	       /* the conditions that some row has a field for */
	uint64_t rows;	       /* that were taken */
	/* How much of the world the rows cover, and a hash set of their places. */
	uint64_t share;
	uint64_t places[16];
};

void selection_start(struct reader *reader);
void selection_free(struct selection *selection);

/* The bit of condition @index if @value hits it. A row meets a negated one if no value hits. */
uint32_t selection_test(struct reader *reader, uint32_t index, struct slice value);

/* Adds a chosen row, with its facts and @comment as its remark. */
void selection_add(struct reader *reader, const struct scanned *scanned, const struct facts *facts,
		   struct slice comment);

/* The part of that which notices a table of the world. */
void selection_count(struct selection *selection, const struct entry *entry,
		     const struct facts *facts);

/* Refuses a file that is of no use whole, and is @what, unless rows are being chosen. */
void selection_require(struct reader *reader, const char *what);

/* Once all is read: refuses a choice that matches nothing, or the lack of one. */
void selection_judge(struct reader *reader);
