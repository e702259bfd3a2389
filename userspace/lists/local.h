/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What becomes of entries that touch a local block. */
#pragma once

#include "lists/spans.h"

#define LOCAL_BLOCKS 10

/* Block @index, in ascending order within each family. */
struct entry local_block(unsigned int index);

/* Sets of blocks: bit n is local_block(n). */
struct local_touch {
	uint32_t spared;   /* the entry is cut around these */
	uint32_t honoured; /* it reaches into these, and is kept there */
};

struct local_touch local_touch(const struct bw_span *span, enum bw_family family,
			       const struct list_options *options);

/* Writes what is left of @span without @blocks to @pieces, and returns how many there are. */
unsigned int local_cut(const struct bw_span *span, enum bw_family family, uint32_t blocks,
		       struct bw_span pieces[LOCAL_BLOCKS + 1]);

/* What an inverted @list blocks: all that it lacks, but local blocks only with `bogons`. */
struct spans local_complement(const struct list *list, enum bw_family family);
