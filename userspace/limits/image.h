/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An image carries its policy's limits, so that whatever publishes it puts them in force too. */
#pragma once

#include "base/error.h"
#include "image/image.h"
#include "limits/limit.h"

/*
 * Adds @limits, which are struct limit in their order, to the portable part of an image that has
 * none and no host's part yet. It sets their zones. Returns 0 or -1.
 */
int image_set_limits(struct image *image, struct vec *limits, struct error *error);

/* Those of @image, which may be empty, in the order in which they apply. Do not free the result. */
struct vec view_limits(const struct bw_view *image);
