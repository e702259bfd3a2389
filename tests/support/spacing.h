/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Evenly spaced IPv4 entries, which give an image a large table, fine grids or compact ones. */
#pragma once

#include "support/scenario.h"

struct spacing {
	uint32_t count;
	uint32_t gap;
	uint32_t length; /* of each prefix */
};

#define SPACINGS 3
extern const struct spacing spacings[SPACINGS];

/* Loads two lists: the first twentieth of the entries, then all of them. */
void spacing_load(const struct spacing *spacing);

/* Keys come in runs that are all listed, and runs that are mostly not. */
__be32 spacing_key(const struct spacing *spacing, uint32_t index);
struct bloomwall_answer spacing_answer(const struct spacing *spacing, uint32_t index);
