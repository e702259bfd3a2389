/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The exact tables.
 *
 * Few IPv4 hosts have a perfect hash: see struct bw_host4_slot. More are in a cuckoo table: see
 * struct bw_lanes. A hash is a permutation of the address,
 * and the builder makes enough buckets that the hashes of one all differ in their rests.
 *
 * Other keys are in one-line buckets in hash order, and a full bucket spills into the next ones. A
 * slot gives up the top class_bits bits of the hash to make room for the class. Nothing is lost
 * here either: the slots that one lookup can see differ only in the bits that remain, and by little
 * enough that the sign of a difference gives their order. An empty slot sorts after every key that
 * can reach it, and has class 0.
 */
#pragma once

#include "hash.h"
#include "view.h"

/* 1 if the slot sorts before @wanted, else 0, with no branch to mispredict. */
BW_INLINE __u64 bw_wide_step(__u64 slot, __u64 wanted)
{
	__u64 before = (slot - wanted) >> 63;

	BW_OPAQUE(before);
	return before;
}

/* The first slot of a bucket that does not sort before @wanted, or else the last. */
BW_INLINE __u64 bw_wide_rank(const __u64 *slot, __u64 wanted)
{
	return bw_wide_step(slot[0], wanted) + bw_wide_step(slot[1], wanted) +
	       bw_wide_step(slot[2], wanted);
}

/* From what that slot exceeds @wanted by. */
BW_INLINE __u32 bw_wide_class(__u64 excess, __u32 class_bits)
{
	return excess >> class_bits ? 0 : excess;
}

/* The byte offset of this hash's bucket in one half of the table of IPv4 hosts. */
BW_INLINE __u64 bw_host4_offset(const struct bw_table *table, __u32 hash, __u32 half)
{
	return (__u64)table->line * BW_LINE_BYTES +
	       ((__u64)half * table->buckets + bw_scale(hash, table->buckets)) * sizeof(__u64);
}

/*
 * Whether to read a host's two buckets without asking the Bloom filter. While they are in the
 * cache, that saves a listed host more than it costs an absent one. Only libbloomwall sets a limit.
 */
#ifndef BW_DIRECT_BUCKETS
#define BW_DIRECT_BUCKETS 0
#endif

BW_INLINE bool bw_table_is_direct(const struct bw_header *header, enum bw_kind kind)
{
	return BW_DIRECT_BUCKETS > 0 && kind == BW_HOST4 && !header->pilots_line &&
	       header->table[kind].buckets <= BW_DIRECT_BUCKETS;
}

/*
 * The carry bit of each lane whose rest is this hash's. Such a lane becomes zero, and no other's
 * subtraction leaves that bit.
 */
BW_INLINE __u64 bw_lanes_match(const struct bw_lanes *lanes, __u64 bucket, __u32 hash)
{
	const __u64 differences = (bucket ^ (hash & lanes->rest_mask) * lanes->ones) & lanes->rests;

	return (lanes->carries - differences) & lanes->carries;
}

/* The class of a host that has these two buckets, and this @match in each. */
BW_INLINE __u32 bw_lanes_class(const struct bw_lanes *lanes, const __u64 bucket[2],
			       const __u64 match[2])
{
	const __u64 classes = (bucket[0] & match[0] * lanes->class_mask) |
			      (bucket[1] & match[1] * lanes->class_mask);

	return bw_shift_down(classes * lanes->gather >> 32, lanes->class_shift);
}

/* It reads both buckets at once. */
BW_INLINE __u32 bw_lanes_find(const struct bw_view *view, __u32 addr)
{
	const struct bw_header *header = bw_view_header(view);
	__u64 bucket[2], match[2];
	__u32 hash[2];

	BW_UNROLL(2)
	for (__u32 half = 0; half < 2; half++) {
		const __u64 *at;

		hash[half] = bw_host4_hash(&header->lanes, addr, half);
		at = bw_view_at(view, bw_host4_offset(&header->table[BW_HOST4], hash[half], half),
				sizeof(*at));
		if (BW_UNLIKELY(!at))
			return 0;
		bucket[half] = *at;
	}
	match[0] = bw_lanes_match(&header->lanes, bucket[0], hash[0]);
	match[1] = bw_lanes_match(&header->lanes, bucket[1], hash[1]);
	/* Behind a Bloom filter, this would seldom save anything. */
	if (BW_DIRECT_BUCKETS > 0 && !(match[0] | match[1]))
		return 0;
	return bw_lanes_class(&header->lanes, bucket, match);
}

BW_INLINE __u32 bw_pilot_slot(__u32 hash, __u16 pilot, __u32 slots)
{
	return bw_scale((hash ^ pilot) * BW_GOLDEN32, slots);
}

/* Returns the class of an IPv4 host. */
BW_INLINE __u32 bw_host4_find(const struct bw_view *view, __u32 addr)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_table *table = &header->table[BW_HOST4];
	const __u32 hash = bw_host4_hash(&header->lanes, addr, 0);
	const struct bw_host4_slot *slot;
	const __u16 *pilot;

	if (!header->pilots_line)
		return bw_lanes_find(view, addr);
	pilot = bw_view_item(view, header->pilots_line, bw_scale(hash, header->bloom.words),
			     sizeof(*pilot));
	slot = pilot ? bw_view_item(view, table->line, bw_pilot_slot(hash, *pilot, table->buckets),
				    sizeof(*slot)) :
		       NULL;
	return slot && BW_LIKELY(slot->addr == addr) ? slot->class : 0;
}

/* Returns the class of the one key with this hash, if any, and sets @rest from its slot. */
BW_INLINE __u32 bw_wide_find(const struct bw_view *view, const struct bw_table *table, __u64 hash,
			     __u64 *rest)
{
	const __u32 home = table->line + bw_scale(hash >> 32, table->buckets);
	const __u32 class_bits = table->class_bits % 32;
	const __u64 wanted = hash << class_bits;

	for (__u64 spill = 0; spill < BW_WIDE_LINES; spill++) {
		const union bw_line *line = bw_view_line(view, home + spill);
		const __u64 *slot;
		__u64 at, excess;

		if (!line)
			break;
		slot = line->wide.slot;
		at = bw_wide_rank(slot, wanted);
		excess = slot[at] - wanted;
		if (BW_LIKELY((__s64)excess >= 0)) {
			*rest = line->wide.rest[at];
			return bw_wide_class(excess, class_bits);
		}
	}
	return 0;
}

/* The Bloom filters do not hold the keys of tuples whose ports are hidden. */
BW_INLINE bool bw_key_lacks_ports(const struct bw_flow *flow, enum bw_kind kind)
{
	return kind >= BW_TUPLE4 && flow->flags & BW_FLOW_HIDES_PORTS;
}

/* Returns the class of @flow's key of any kind but BW_TEXT. */
BW_INLINE __u32 bw_table_find(const struct bw_view *view, const struct bw_flow *flow,
			      enum bw_kind kind, struct bw_key key)
{
	const struct bw_table *table = &bw_view_header(view)->table[kind];
	const union bw_line *stored;
	__u64 rest = 0;
	__u32 class;

	if (bw_key_lacks_ports(flow, kind))
		table += BW_PAIRS4 - BW_TUPLE4;
	if (kind == BW_HOST4)
		return bw_host4_find(view, flow->src.word[0]);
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
