/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An image in the making, and the parts of a finished one that only the tools read. */
#pragma once

#include "base/memory.h"
#include "filter/view.h"

/* All zero is no image yet. Allocating moves it, so hold on to line numbers, not pointers. */
struct image {
	struct vec lines;
};

/* Starts afresh with a header page, a random seed and nothing listed. */
void image_start(struct image *image);

/* Starts afresh with the first @lines lines of @view. */
void image_copy(struct image *image, const struct bw_view *view, uint32_t lines);

/* Appends zeroed lines, or a copy of @bytes, and returns the first line. */
uint32_t image_alloc(struct image *image, size_t lines);
uint32_t image_append(struct image *image, const void *bytes, size_t size);

/* Pads to a whole page, and brings the header's size up to date. */
void image_end_page(struct image *image);

void image_free(struct image *image);
#define AUTO_IMAGE __attribute__((cleanup(image_free)))

static inline union bw_line *image_line(const struct image *image, uint32_t line)
{
	return (union bw_line *)image->lines.items + line;
}

static inline struct bw_header *image_header(const struct image *image)
{
	return image->lines.items;
}

static inline struct bw_view image_view(const struct image *image)
{
	return (struct bw_view){ image->lines.items, (uint32_t)image->lines.count };
}

static inline size_t lines_for(size_t bytes)
{
	return (bytes + BW_LINE_BYTES - 1) / BW_LINE_BYTES;
}

/* The records of @extent, each @size bytes; NULL if there are none or they leave the image. */
const void *view_extent(const struct bw_view *view, struct bw_extent extent, size_t size);

/* Sets @lists to the image's lists and returns their number. List n is (*lists)[n - 1]. */
uint32_t view_lists(const struct bw_view *view, const struct bw_list_info **lists);

/*
 * Whether a filter file's image is one that the tools can take at its word.
 * Lookups need no check.
 */
bool view_is_sound(const struct bw_view *view);
bool view_approx_is_sound(const struct bw_view *view);

/* The number of the list with this name, or 0. */
uint32_t view_find_list(const struct bw_view *view, const char *name);
