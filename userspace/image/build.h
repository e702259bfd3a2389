/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From lists to an image. */
#pragma once

#include "base/error.h"
#include "image/image.h"
#include "image/sizing.h"
#include "lists/list.h"

/* What the builder did about local blocks. */
struct build_notes {
	uint32_t spared;   /* bit n: some entry was cut around local_block(n) */
	uint64_t honoured; /* entries that were kept inside a local block; the first few follow */
	struct build_note {
		const struct list *list;
		struct entry entry;
		uint32_t line;
	} first[3];
};

/* Whether @list's hosts, tuples and text keys would keep only their Bloom bits. */
bool list_is_approximate(const struct list *list, const struct approx_request *approx);

/* Builds the portable part of an image from an array of struct list. Returns 0 or -1. */
int image_build(struct image *image, const struct vec *lists, const struct approx_request *approx,
		struct build_notes *notes, struct error *error);
