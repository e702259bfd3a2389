/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The only way in which a lookup reaches an image. Every access is checked against the size that
 * the owner of the memory gave, so nothing in an image can lead a reader outside it.
 */
#pragma once

#include "layout.h"

#ifdef __bpf__
struct bw_view {
	const union bw_line *base; /* in the paged tier, only the first page */
	__u64 mask;		   /* in a fixed tier, the offset of its last 32-bit word */
	void *paged;		   /* in the paged tier, the map */
	const __u64 *zero;
};

/*
 * Returns @value. The verifier walks the rest of the program again for each constant that it knows
 * a variable to hold. Mixing in a zero that it cannot see makes those paths look alike.
 */
BW_INLINE __u64 bw_view_blur(const struct bw_view *view, __u64 value)
{
	return value ^ BW_ACQUIRE(*view->zero);
}

/* Where byte @offset is, rounded down to @size. An offset past a fixed tier wraps around. */
BW_INLINE const void *bw_view_at(const struct bw_view *view, __u64 offset, __u64 size)
{
	const __u32 key = offset / BW_PAGE_BYTES;
	const char *base = (const char *)view->base;

	if (view->paged) {
		base = bpf_map_lookup_elem(view->paged, &key);
		if (!base)
			return NULL;
	}
	BW_OPAQUE(offset);
	offset &= view->paged ? BW_PAGE_BYTES - sizeof(__u32) : view->mask;
	return base + (size > sizeof(__u32) ? offset & -size : offset);
}
#else
struct bw_view {
	const union bw_line *base; /* NULL: the slot is empty */
	__u32 lines;		   /* whole pages */
};

#define bw_view_blur(view, value) (value)

/* Where byte @offset is, rounded down to @size; NULL outside the image. */
BW_INLINE const void *bw_view_at(const struct bw_view *view, __u64 offset, __u64 size)
{
	const __u64 end = (__u64)view->lines * BW_LINE_BYTES;

#ifdef __KERNEL__
	OPTIMIZER_HIDE_VAR(offset);
#endif
	if (offset >= end)
		return NULL;
#ifdef __KERNEL__
	offset = array_index_nospec(offset, end);
#endif
	return (const char *)view->base + (offset & -size);
}
#endif

BW_INLINE const union bw_line *bw_view_line(const struct bw_view *view, __u32 index)
{
	return bw_view_at(view, (__u64)index * BW_LINE_BYTES, BW_LINE_BYTES);
}

/* The page that holds line @index. */
BW_INLINE const union bw_page *bw_view_page(const struct bw_view *view, __u32 index)
{
	return bw_view_at(view, (__u64)index * BW_LINE_BYTES, BW_PAGE_BYTES);
}

/* Element @index of the array of 32-bit words that starts at line @first; 0 outside the image. */
BW_INLINE __u32 bw_view_word(const struct bw_view *view, __u32 first, __u32 index)
{
	const __u32 *word =
		bw_view_at(view, ((__u64)first * 16 + index) * sizeof(*word), sizeof(*word));

	return word ? BW_ACQUIRE(*word) : 0;
}

BW_INLINE const struct bw_header *bw_view_header(const struct bw_view *view)
{
	return (const void *)view->base;
}
