/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The only way in which a lookup reaches an image. Every access is checked against the size that
 * the owner of the memory gave, so nothing in an image can lead a reader outside it.
 */
#pragma once

#include "layout.h"

struct bw_view {
	const union bw_line *base; /* NULL: the slot is empty */
	__u32 lines;		   /* whole pages; in BPF a constant power of two */
#ifdef __bpf__
	void *paged; /* the map, in the paged tier; @base is then its first page */
#endif
};

/* Returns NULL, or in BPF some other line, when @index is outside the image. */
BW_INLINE const union bw_line *bw_view_line(const struct bw_view *view, __u32 index)
{
#ifdef __bpf__
	__u64 offset = index;

	if (!view->lines) {
		const __u32 key = index / BW_PAGE_LINES;
		const union bw_line *page = bpf_map_lookup_elem(view->paged, &key);

		BW_OPAQUE(offset);
		return page ? page + offset % BW_PAGE_LINES : NULL;
	}
	BW_OPAQUE(offset);
	return view->base + (offset & (view->lines - 1));
#else
#ifdef __KERNEL__
	OPTIMIZER_HIDE_VAR(index);
#endif
	if (index >= view->lines)
		return NULL;
#ifdef __KERNEL__
	index = array_index_nospec(index, view->lines);
#endif
	return view->base + index;
#endif
}

/* The page that holds line @index. */
BW_INLINE const union bw_page *bw_view_page(const struct bw_view *view, __u32 index)
{
#ifdef __bpf__
	__u64 offset = index;

	if (!view->lines) {
		const __u32 key = index / BW_PAGE_LINES;

		return bpf_map_lookup_elem(view->paged, &key);
	}
	BW_OPAQUE(offset);
	return (const void *)(view->base + (offset & (view->lines - BW_PAGE_LINES)));
#else
	return (const void *)bw_view_line(view, index - index % BW_PAGE_LINES);
#endif
}

/* Element @index of the array of 32-bit words that starts at line @first; 0 outside the image. */
BW_INLINE __u32 bw_view_word(const struct bw_view *view, __u32 first, __u32 index)
{
	const union bw_line *line = bw_view_line(view, first + index / 16);

	return line ? BW_ACQUIRE(line->word[index % 16]) : 0;
}

BW_INLINE const struct bw_header *bw_view_header(const struct bw_view *view)
{
	return (const void *)view->base;
}
