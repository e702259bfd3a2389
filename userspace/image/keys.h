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
	uint32_t hidden; /* it stands in for a tuple whose ports are hidden, and gets no Bloom bits
			  */
	uint64_t rest;
};

/* Narrow keys for BW_HOST4, wide ones for the other kinds. All zero is empty. */
struct keys {
	struct vec kind[BW_KINDS];
};

/* A key of BW_TUPLE6 or BW_TEXT is in the image already, and @key.rest says where. */
static inline void keys_add(struct keys *keys, enum bw_kind kind, struct bw_key key, uint32_t class)
{
	if (kind == BW_HOST4)
		*vec_push(&keys->kind[kind], struct narrow_key) =
			(struct narrow_key){ key.hash >> 32, class };
	else
		*vec_push(&keys->kind[kind], struct wide_key) =
			(struct wide_key){ key.hash >> 32, class, (uint32_t)key.hash, false,
					   key.rest };
}

/* Adds the key that stands in for the tuple added last, in a packet that hides its ports. */
static inline void keys_add_hidden(struct keys *keys, enum bw_kind kind, uint64_t hash)
{
	struct wide_key *key = vec_push(&keys->kind[kind], struct wide_key);

	*key = (struct wide_key){ hash >> 32, key[-1].class, (uint32_t)hash, true, key[-1].rest };
}

/* Two different keys share a hash: start again with another seed. */
#define KEYS_RESEED 1

/* Returns 0, KEYS_RESEED or -1. */
int keys_write(struct keys *keys, struct classes *classes, struct image *image);

/* About what keys_write() takes for this many hosts of one list. */
uint64_t keys_bytes(enum bw_kind kind, uint64_t count);

void keys_free(struct keys *keys);
