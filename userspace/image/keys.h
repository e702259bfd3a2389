/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The exact keys of an image: its tables, and the Bloom filter before them. */
#pragma once

#include "filter/hash.h"
#include "image/classes.h"

struct narrow_key {
	uint32_t hash;
	uint32_t class;
};

struct wide_key {
	uint32_t high; /* of the hash */
	uint32_t class;
	uint32_t low;
	uint64_t rest;
};

/* Narrow keys for BW_HOST4, wide ones for the other tables. All zero is empty. */
struct keys {
	struct vec table[BW_TABLES];
};

/* An IPv6 tuple or a text key is in the image already, and @key.rest says where. */
static inline void keys_add(struct keys *keys, uint32_t table, struct bw_key key, uint32_t class)
{
	if (table == BW_HOST4)
		*vec_push(&keys->table[table], struct narrow_key) =
			(struct narrow_key){ key.hash >> 32, class };
	else
		*vec_push(&keys->table[table], struct wide_key) =
			(struct wide_key){ key.hash >> 32, class, (uint32_t)key.hash, key.rest };
}

/* Two different keys share a hash: start again with another seed. */
#define KEYS_RESEED 1

/* Returns 0, KEYS_RESEED or -1. */
int keys_write(struct keys *keys, struct classes *classes, struct image *image);

/* About what keys_write() takes for this many hosts of one list. */
uint64_t keys_bytes(enum bw_kind kind, uint64_t count);

void keys_free(struct keys *keys);
