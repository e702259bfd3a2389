/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Filling the exact tables and their Bloom filter, in memory that the caller provides. The library
 * links this too, so it allocates nothing and never exits.
 */
#pragma once

#include <stdint.h>

#include "keys/text.h"

struct host4_key {
	uint32_t addr;
	uint32_t class;
};

struct wide_key {
	uint32_t high; /* of the hash */
	uint32_t class;
	uint32_t low;
	uint64_t rest;
};

static inline struct wide_key wide_key_of(struct bw_key key, uint32_t class)
{
	return (struct wide_key){ key.hash >> 32, class, (uint32_t)key.hash, key.rest };
}

void salts_draw(struct bw_header *header);
void factors_draw(struct bw_lanes *lanes);

/*
 * Sets the table of BW_HOST4 up, but for its line, for the keys and class bits that it names.
 * Returns its lines. Each later @attempt has other hashes and more room.
 */
uint64_t hosts4_plan(struct bw_header *header, uint32_t attempt);

/* @lines are zero, and the hosts all differ. False if they do not fit. */
bool hosts4_fill(const struct bw_header *header, const struct host4_key *hosts,
		 union bw_line *lines);

/* Likewise sets @table's buckets, and returns its lines. */
uint64_t wide_plan(struct bw_table *table, uint32_t attempt);

/* The keys are in the order of their hashes, which all differ. False if they do not fit. */
bool wide_fill(const struct bw_table *table, const struct wide_key *keys, union bw_line *lines);

static inline void bloom_add(const struct bw_bloom *bloom, union bw_line *image, uint32_t hash)
{
	((uint32_t *)(image + bloom->line))[bw_scale(hash, bloom->words)] |= bw_bloom_mask(hash);
}

/* The first 32-bit hash that bw_scale() takes to @bucket. */
static inline uint64_t bucket_start(uint64_t bucket, uint32_t buckets)
{
	return ((bucket << 32) + buckets - 1) / buckets;
}

/* The number whose product with an odd @factor is 1, by Newton's method. */
static inline uint64_t odd_inverse(uint64_t factor)
{
	uint64_t inverse = factor;

	while (inverse * factor != 1)
		inverse *= 2 - inverse * factor;
	return inverse;
}
