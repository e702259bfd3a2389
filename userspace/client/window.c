// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/mman.h>

#include "client/window.h"

static void *map_zeros(void *at, size_t bytes)
{
	return mmap(at, bytes, PROT_READ,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
}

static void *range_for(struct bw_window *window, size_t bytes)
{
	const int order = 64 - __builtin_clzll(bytes - 1);
	void *range = window->range[order];

	if (!range)
		range = map_zeros(NULL, (size_t)1 << order);
	if (range != MAP_FAILED)
		window->range[order] = range;
	return range;
}

int bw_window_show(struct bw_window *window, int fd, off_t offset, size_t bytes)
{
	void *range, *fresh;
	int err;

	bw_window_blank(window);
	if (bytes < BW_PAGE_BYTES || bytes % BW_PAGE_BYTES ||
	    bytes / BW_LINE_BYTES > BW_IMAGE_LINES_MAX)
		return -EPROTO;
	range = range_for(window, bytes);
	if (range == MAP_FAILED)
		return -errno;

	/* A refused MAP_FIXED would leave a hole in the range, so map elsewhere and move. */
	fresh = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, offset);
	if (fresh == MAP_FAILED)
		return -errno;
	if (mremap(fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, range) == MAP_FAILED) {
		err = -errno;
		munmap(fresh, bytes);
		return err;
	}
	window->view = (struct bw_view){ range, bytes / BW_LINE_BYTES };
	return 0;
}

void bw_window_blank(struct bw_window *window)
{
	if (window->view.base)
		map_zeros((void *)window->view.base, (size_t)window->view.lines * BW_LINE_BYTES);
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
