/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Either of an image's Bloom filters as one numbered strip of bits, for drawing it. */
#pragma once

#include "image/image.h"
#include "image/sizing.h"
#include "keys/text.h"

struct bit_strip {
	const struct bw_view *image;
	bool approximate;
	struct fill fill;
};

/*
 * The approximate filter or the one before the exact tables. Its @fill.bits is 0
 * if there is none.
 */
struct bit_strip bit_strip_of(const struct bw_view *image, bool approximate);

/* How many of the bits from @first up to @end are set. */
uint64_t bit_strip_count(const struct bit_strip *strip, uint64_t first, uint64_t end);

/* Whether a lookup of this kind of key reads the strip. */
bool bit_strip_serves(const struct bit_strip *strip, enum bw_kind kind);

/* Writes the numbers of the bits that a key tests, and returns how many there are. */
uint32_t bit_strip_probes(const struct bit_strip *strip, enum bw_kind kind, uint64_t hash,
			  uint64_t probes[APPROX_HASHES_MAX]);
