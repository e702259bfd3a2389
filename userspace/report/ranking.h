/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tables of `top`: sampled packets, added up by an address or a port, and printed as rates. */
#pragma once

#include "report/talkers.h"

enum rank_by {
	RANK_BY_SOURCE,
	RANK_BY_DESTINATION,
	RANK_BY_PORT,
	RANK_BY_SOURCE_PORT,
	RANK_BYS,
};

/* As --by takes them. */
extern const char *const rank_by_names[RANK_BYS];

struct ranking_options {
	enum rank_by by;
	uint64_t prefix_length[BW_FAMILIES];
	uint64_t rows; /* the most of each table */
	uint64_t min_rate;
	bool prefixes_are_entries; /* and single addresses are comments, not the other way round */
	bool json;
};

/* All zero is empty. */
struct ranking {
	struct bw_count total;
	struct talkers singles;	 /* addresses, or ports */
	struct talkers prefixes; /* of the addresses */
};

void ranking_add(struct ranking *ranking, const struct ranking_options *options,
		 const struct bw_sample *sample);

/* Prints it under @title, as text or as a member of an open JSON object, and empties it. */
void ranking_print(struct ranking *ranking, const struct ranking_options *options,
		   const char *title, double seconds);
