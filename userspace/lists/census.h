/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a list holds, as `check` reports it. */
#pragma once

#include "lists/local.h"
#include "lists/spans.h"

#define CENSUS_WIDEST 3

struct census_entry {
	struct entry entry;
	uint32_t line;
};

struct census {
	uint64_t entries;
	uint64_t duplicates; /* entries that repeat an earlier one */
	uint64_t flows;
	uint64_t text_keys;			  /* distinct */
	struct count_text addresses[BW_FAMILIES]; /* distinct, and of address entries only */
	struct census_entry widest[BW_FAMILIES][CENSUS_WIDEST];
	uint32_t widest_count[BW_FAMILIES];
	struct entry local_blocks[LOCAL_BLOCKS]; /* that some address entry touches */
	uint32_t local_block_count;
};

struct census census_take(const struct list *list);
