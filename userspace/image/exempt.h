/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of an image that says for which addresses each zone is off. */
#pragma once

#include "base/error.h"
#include "image/image.h"

/* Takes a struct bw_exempt for each zone, and adds nothing if all are empty. Returns 0 or -1. */
int image_add_exempt(struct image *image, const struct vec *zones, struct error *error);

/* The addresses that @list does not apply to. Never NULL. */
const struct bw_exempt *exempt_of_list(const struct bw_view *image,
				       const struct bw_list_info *list);
