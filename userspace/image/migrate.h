/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Images of formats 2 and 3. */
#pragma once

#include "filter/view.h"

#define OLDEST_IMAGE_VERSION 2

/*
 * Sets @fresh to a new anonymous mapping with the portable part of @old in today's format. Returns
 * 0, -ENOMEM, or -EBADMSG for an image that no release can have built.
 */
int image_migrate(const struct bw_view *old, struct bw_view *fresh);
