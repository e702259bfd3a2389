// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/mman.h>

#include "client/window.h"

static void *map_zeros(size_t bytes)
{
	return mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/*
 * Takes over the result of an mmap(). A refused MAP_FIXED would leave a hole in the range, and
 * ThreadSanitizer would take one that worked for a write.
 */
static int move_to(const void *range, void *fresh, size_t bytes)
{
	int err;

	if (fresh == MAP_FAILED)
		return -errno;
	if (mremap(fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, range) != MAP_FAILED)
		return 0;
	err = -errno;
	munmap(fresh, bytes);
	return err;
}

static void *range_for(struct bw_window *window, size_t bytes)
{
	const int order = 64 - __builtin_clzll(bytes - 1);
	void *range = window->range[order];

	if (!range)
		range = map_zeros((size_t)1 << order);
	if (range != MAP_FAILED)
		window->range[order] = range;
	return range;
}

int bw_window_show(struct bw_window *window, int fd, off_t offset, size_t bytes)
{
	void *range;
	int err;

	bw_window_blank(window);
	if (bytes < BW_PAGE_BYTES || bytes % BW_PAGE_BYTES ||
	    bytes / BW_LINE_BYTES > BW_IMAGE_LINES_MAX)
		return -EPROTO;
	range = range_for(window, bytes);
	if (range == MAP_FAILED)
		return -errno;
	err = move_to(range, mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, offset), bytes);
	if (!err)
		window->view = (struct bw_view){ range, bytes / BW_LINE_BYTES };
	return err;
}

void bw_window_blank(struct bw_window *window)
{
	const size_t bytes = (size_t)window->view.lines * BW_LINE_BYTES;

	if (window->view.base)
		move_to(window->view.base, map_zeros(bytes), bytes);
	window->view = (struct bw_view){ NULL, 0 };
	window->map_id = 0;
}

void bw_window_free(struct bw_window *window)
{
	for (int order = 0; order < BW_WINDOW_ORDERS; order++) {
		if (window->range[order])
			munmap(window->range[order], (size_t)1 << order);
	}
}
