/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys that keep only their Bloom bits. */
#pragma once

#include "base/error.h"
#include "image/image.h"
#include "image/sizing.h"

/* 64-bit hashes. All zero is empty. */
struct approx_keys {
	struct vec kind[BW_KINDS];
};

static inline void approx_keys_add(struct approx_keys *keys, enum bw_kind kind, uint64_t hash)
{
	*vec_push(&keys->kind[kind], uint64_t) = hash;
}

/* Sizes the filter for the distinct keys, and fills it. Returns 0 or -1. */
int approx_keys_write(struct approx_keys *keys, const struct approx_request *request,
		      struct image *image, struct error *error);

void approx_keys_free(struct approx_keys *keys);

/* The two steps of the above, for filling a filter key by key. */
void approx_alloc(struct image *image, struct bw_approx approx);
void approx_insert(struct image *image, enum bw_kind kind, uint64_t hash);
