/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The only way in which a lookup reaches an image. Every access is checked against the size that
 * the owner of the memory gave, so nothing in an image can lead a reader outside it.
 */
#pragma once

#include "features.h"
#include "layout.h"

/* The size of a slot's map, as a BPF program needs it. All zero is an empty slot. */
struct bw_bounds {
	__u64 last[13];	    /* for each size 2^n, the last offset in an element with room for it */
	__u32 element_bits; /* enough for an offset in one element */
	__u32 reserved;
};

#ifdef __bpf__
struct bw_view {
	const void *base;
	void *map;	    /* for BW_FEATURE_PAGES */
	const void *header; /* a copy that the verifier can read */
	const struct bw_bounds *bounds;
	__u64 first; /* the offset in the map at which the image starts */
};

/* An empty slot has a header of zeros here, which is that of an image with nothing in it. */
#define bw_view_is_empty(view) false

BW_INLINE const void *bw_view_start(const struct bw_view *view)
{
	return view->header;
}

/* Byte @offset, which is a multiple of @size; NULL outside the image. */
BW_INLINE const void *bw_view_at(const struct bw_view *view, __u64 offset, __u64 size)
{
	const char *base = BW_HAS(PAGES) ? NULL : view->base;

	offset += view->first;
	if (BW_HAS(PAGES)) {
		const __u32 key = offset >> view->bounds->element_bits;

		base = bpf_map_lookup_elem(view->map, &key);
		if (!base)
			return NULL;
		offset &= (1ULL << view->bounds->element_bits) - 1;
	}
	BW_OPAQUE(offset);
	if (BW_UNLIKELY(offset > view->bounds->last[__builtin_ctz(size)]))
		return NULL;
	base += offset;
	__builtin_assume(base);
	return base;
}

/* The image that starts at @extent, whose header the loader has put after the outer one. */
BW_INLINE struct bw_view bw_view_inner(const struct bw_view *view, struct bw_extent extent)
{
	return (struct bw_view){ view->base, view->map, (const struct bw_header *)view->header + 1,
				 view->bounds, (__u64)extent.line * BW_LINE_BYTES };
}
#else
struct bw_view {
	const union bw_line *base; /* NULL: the slot is empty */
	__u32 lines;		   /* whole pages */
};

BW_INLINE bool bw_view_is_empty(const struct bw_view *view)
{
	return !view->base;
}

BW_INLINE const void *bw_view_start(const struct bw_view *view)
{
	return view->base;
}

/* Byte @offset, which is a multiple of @size; NULL outside the image. */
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

/* The image that @extent holds; an empty one if that leaves @view. */
BW_INLINE struct bw_view bw_view_inner(const struct bw_view *view, struct bw_extent extent)
{
	const __u32 line = BW_ACQUIRE(extent.line) & -BW_PAGE_LINES;
	const union bw_line *base = bw_view_at(view, (__u64)line * BW_LINE_BYTES, BW_PAGE_BYTES);

	return (struct bw_view){ base, base ? view->lines - line : 0 };
}
#endif

BW_INLINE const union bw_line *bw_view_line(const struct bw_view *view, __u32 index)
{
	return bw_view_at(view, (__u64)index * BW_LINE_BYTES, BW_LINE_BYTES);
}

/* The page that holds line @index. */
BW_INLINE const union bw_page *bw_view_page(const struct bw_view *view, __u32 index)
{
	return bw_view_at(view, (__u64)(index / BW_PAGE_LINES) * BW_PAGE_BYTES, BW_PAGE_BYTES);
}

/* Element @index of the array that starts at line @first. */
BW_INLINE const void *bw_view_item(const struct bw_view *view, __u32 first, __u32 index, __u64 size)
{
	return bw_view_at(view, ((__u64)first * (BW_LINE_BYTES / size) + index) * size, size);
}

/* The same for 32-bit words; 0 outside the image. */
BW_INLINE __u32 bw_view_word(const struct bw_view *view, __u32 first, __u32 index)
{
	const __u32 *word = bw_view_item(view, first, index, sizeof(*word));

	return word ? BW_ACQUIRE(*word) : 0;
}

BW_INLINE const struct bw_header *bw_view_header(const struct bw_view *view)
{
	return bw_view_start(view);
}
