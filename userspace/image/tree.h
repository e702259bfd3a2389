/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writing the directory and tree that bw_tree_find() walks. */
#pragma once

#include "base/error.h"
#include "image/image.h"

/* From @first up to the next step, addresses have this class. */
struct step {
	struct bw_addr first;
	uint32_t class;
};

/* @steps ascend; addresses before the first have class 0. Returns -1 if the tree is too deep. */
int tree_write(struct image *image, const struct vec *steps, enum bw_family family,
	       struct bw_tree *tree, struct error *error);
