/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Filter files, for the commands that look at more of one than a lookup does. */
#pragma once

#include "image/image.h"

#define NOT_A_FILTER_FILE 1

/*
 * Returns 0, NOT_A_FILTER_FILE with no message, or -1. In any case, free @image with
 * bw_file_free().
 */
int filter_file_try_read(const char *path, struct bw_view *image);

/* The same, but any other file is an error. */
int filter_file_read(const char *path, struct bw_view *image);

/* Sets the checksum of @image, and replaces the file in one step. */
int filter_file_write(const char *path, struct image *image);
