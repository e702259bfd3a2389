/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The exact tables.
 *
 * A slot gives up the top class_bits bits of the hash to make room for the class. Nothing is lost:
 * the builder makes enough buckets that the slots one lookup can see differ only in the bits that
 * remain, and by little enough that the sign of a difference gives their order. An empty slot
 * sorts after every key that can reach it, and has class 0.
 */
#pragma once

#include "hash.h"
#include "view.h"

/* @step if the slot sorts before @wanted, else 0, with no branch to mispredict. */
BW_INLINE __u64 bw_narrow_step(__u32 slot, __u32 wanted, __u32 step)
{
	__u64 before = (slot - wanted) >> 31;

	BW_OPAQUE(before);
	return before * step;
}

BW_INLINE __u64 bw_wide_step(__u64 slot, __u64 wanted)
{
	__u64 before = (slot - wanted) >> 63;

	BW_OPAQUE(before);
	return before;
}

/* The byte offset of this hash's bucket. */
BW_INLINE __u64 bw_packed_offset(const struct bw_packed *packed, __u32 hash)
{
	return (__u64)packed->line * BW_LINE_BYTES +
	       (__u64)bw_scale(hash, packed->buckets) * sizeof(union bw_packed_bucket);
}

/* Compares four slots at once: a match becomes zero, and subtracting one from it borrows. */
BW_INLINE bool bw_packed_holds(const struct bw_view *view, const struct bw_packed *packed,
			       __u32 hash)
{
	const union bw_packed_bucket *bucket =
		bw_view_at(view, bw_packed_offset(packed, hash), sizeof(*bucket));
	const __u64 ones = 0x0001000100010001, wanted = (hash & 0xffff) * ones;
	__u64 low, high;

	if (!bucket)
		return false;
	low = bucket->four[0] ^ wanted;
	high = bucket->four[1] ^ wanted;
	return (((low - ones) & ~low) | ((high - ones) & ~high)) & ones << 15;
}

/* Returns the class of the IPv4 host with this hash. */
BW_INLINE __u32 bw_narrow_find(const struct bw_view *view, const struct bw_table *table, __u32 hash)
{
	const __u32 home = table->line + bw_scale(hash, table->buckets);
	const __u32 class_bits = table->class_bits % 32, wanted = hash << class_bits;

	for (__u32 spill = 0; spill < BW_NARROW_LINES; spill++) {
		const union bw_line *line = bw_view_line(view, home + spill);
		const __u32 *slot;
		__u32 excess;

		if (!line)
			break;
		slot = line->narrow.slot;
		slot += bw_narrow_step(slot[7], wanted, 8);
		slot += bw_narrow_step(slot[3], wanted, 4);
		slot += bw_narrow_step(slot[1], wanted, 2);
		slot += bw_narrow_step(slot[0], wanted, 1);
		excess = *slot - wanted;
		if (BW_LIKELY((__s32)excess >= 0))
			return excess >> class_bits ? 0 : excess;
	}
	return 0;
}

/* Returns the class of the one key with this hash, if any, and sets @rest from its slot. */
BW_INLINE __u32 bw_wide_find(const struct bw_view *view, const struct bw_table *table, __u64 hash,
			     __u64 *rest)
{
	const __u32 home = table->line + bw_scale(hash >> 32, table->buckets);
	const __u32 class_bits = table->class_bits % 32;
	const __u64 wanted = hash << class_bits;

	for (__u32 spill = 0; spill < BW_WIDE_LINES; spill++) {
		const union bw_line *line = bw_view_line(view, home + spill);
		const __u64 *slot;
		__u64 at, excess;

		if (!line)
			break;
		slot = line->wide.slot;
		at = bw_wide_step(slot[0], wanted) + bw_wide_step(slot[1], wanted) +
		     bw_wide_step(slot[2], wanted);
		excess = slot[at] - wanted;
		if (BW_LIKELY((__s64)excess >= 0)) {
			*rest = line->wide.rest[at];
			return excess >> class_bits ? 0 : excess;
		}
	}
	return 0;
}

/* The Bloom filters do not hold the keys of tuples whose ports are hidden. */
BW_INLINE bool bw_key_is_hidden(const struct bw_flow *flow, enum bw_kind kind)
{
	return kind >= BW_TUPLE4 && flow->flags & BW_FLOW_HIDDEN;
}

/* Returns the class of @flow's key of any kind but BW_TEXT. */
BW_INLINE __u32 bw_table_find(const struct bw_view *view, const struct bw_flow *flow,
			      enum bw_kind kind, struct bw_key key)
{
	const struct bw_packed *packed = &bw_view_header(view)->packed;
	const struct bw_table *table = &bw_view_header(view)->table[kind];
	const union bw_line *stored;
	__u64 rest = 0;
	__u32 class;

	if (bw_key_is_hidden(flow, kind))
		table += BW_HIDDEN4 - BW_TUPLE4;
	if (kind == BW_HOST4 && packed->line && bw_packed_holds(view, packed, key.hash >> 32))
		return packed->class;
	if (kind == BW_HOST4)
		return bw_narrow_find(view, table, key.hash >> 32);
	class = bw_wide_find(view, table, key.hash, &rest);
	if (kind != BW_TUPLE6)
		return rest == key.rest ? class : 0;

	/* With the same addresses, the same hash implies the same protocol and ports. */
	stored = class ? bw_view_line(view, rest) : NULL;
	if (stored && bw_addr_equal(&stored->tuple.src, &flow->src) &&
	    bw_addr_equal(&stored->tuple.dst, &flow->dst))
		return class;
	return 0;
}

#ifndef __bpf__
/* A text key's slot holds its byte offset in the image, above its length. */
#define BW_TEXT_LENGTH_BITS 16

BW_INLINE __u32 bw_table_find_text(const struct bw_view *view, const void *text, __u32 length,
				   struct bw_key key)
{
	__u64 rest = 0, offset;
	const __u32 class =
		bw_wide_find(view, &bw_view_header(view)->table[BW_TEXT], key.hash, &rest);

#ifdef __KERNEL__
	OPTIMIZER_HIDE_VAR(rest);
#endif
	offset = rest >> BW_TEXT_LENGTH_BITS;
	if (!class || (__u16)rest != length || offset + length > (__u64)view->lines * BW_LINE_BYTES)
		return 0;
	return memcmp((const char *)view->base + offset, text, length) ? 0 : class;
}
#endif
