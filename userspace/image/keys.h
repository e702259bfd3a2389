/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The exact keys of an image: its tables, and the Bloom filter before them. */
#pragma once

#include "base/error.h"
#include "image/classes.h"
#include "image/tables.h"

/* struct host4_key for BW_HOST4, struct wide_key for the other tables. All zero is empty. */
struct keys {
	struct vec table[BW_TABLES];
};

static inline void keys_add_host4(struct keys *keys, uint32_t addr, uint32_t class)
{
	*vec_push(&keys->table[BW_HOST4], struct host4_key) = (struct host4_key){ addr, class };
}

/* An IPv6 tuple or a text key is in the image already, and @key.rest says where. */
static inline void keys_add(struct keys *keys, uint32_t table, struct bw_key key, uint32_t class)
{
	*vec_push(&keys->table[table], struct wide_key) = wide_key_of(key, class);
}

/* Two different keys share a hash, or too many have close ones: start again with another seed. */
#define KEYS_RESEED 1

/* Returns 0, KEYS_RESEED or -1. @attempt counts the seeds that were tried before. */
int keys_write(struct keys *keys, struct classes *classes, struct image *image, uint32_t attempt,
	       struct error *error);

/* About what an image takes for this many hosts of one list. */
uint64_t keys_bytes(enum bw_kind kind, uint64_t count);

void keys_free(struct keys *keys);
