/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The packed table, which halves the memory that a flood from one large IPv4 list goes through. */
#pragma once

#include "image/image.h"

/* The buckets for this many hosts of one class, or 0 if they are too few to gain. */
uint64_t packed_buckets(uint64_t hosts);

/* How many are expected to find no slot, of @hosts that are enough for packed_buckets(). */
uint64_t packed_misfits(uint64_t hosts);

/*
 * If nearly all of @keys share a class, moves those that fit to a packed table. They are struct
 * narrow_key, in the order of their hashes. At least one is left.
 */
void packed_write(struct vec *keys, struct image *image);
