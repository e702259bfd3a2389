/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of live bans and allowances for hosts and full tuples: its layout and its lookup.
 *
 * One writer changes it while readers run. It fills a fresh record, links it at the head of its
 * chain, sets the Bloom bits, and stores each expiry in one write. A record is never reused, so a
 * reader may hold on to one that was unlinked. Bloom word n covers exactly chain n, which lets the
 * writer recount the word when a record leaves.
 */
#pragma once

#include "bloom.h"

#define BW_LIVE_MAGIC 0x4556494c4d4f4c42ULL /* "BLOMLIVE" on a little-endian machine */
#define BW_LIVE_CHAIN 16

/* Also the lists of the image in BW_SLOT_LIVE_RANGES. The lower one wins. */
enum bw_live_list {
	BW_LIVE_ALLOW = 1,
	BW_LIVE_BAN,
};

/* A program takes this as constants, so the writer publishes the table again when it changes. */
struct bw_live_header {
	__u64 magic;
	__u64 seed;
	struct bw_bloom bloom;
	__u32 heads_line;   /* for each Bloom word, the line of its chain's first record */
	__u32 kinds;	    /* bit n: it may hold keys of enum bw_kind n */
	__u32 public_lines; /* whole pages. Owners and notes follow, which no reader needs. */
};

struct bw_live_record {
	struct bw_addr src;
	struct bw_addr dst; /* zero for a host */
	__u64 service;	    /* see bw_live_service() */
	__u64 allow_until;
	__u64 ban_until;
	__u32 next;
	__u32 ledger; /* the writer's own */
};

_Static_assert(sizeof(struct bw_live_record) == BW_LINE_BYTES, "a record is one line");

BW_INLINE const struct bw_live_header *bw_view_live_header(const struct bw_view *view)
{
	return bw_view_start(view);
}

BW_INLINE __u64 bw_live_service(const struct bw_flow *flow, enum bw_kind kind)
{
	return (__u64)kind << 56 | (kind >= BW_TUPLE4 ? bw_flow_service(flow) : 0);
}

BW_INLINE bool bw_live_record_is(const struct bw_live_record *record, const struct bw_flow *flow,
				 enum bw_kind kind)
{
	if (record->service != bw_live_service(flow, kind))
		return false;
	if (kind == BW_HOST4)
		return record->src.word[0] == flow->src.word[0];
	return bw_addr_equal(&record->src, &flow->src) &&
	       (kind == BW_HOST6 || bw_addr_equal(&record->dst, &flow->dst));
}

/* Returns the enum bw_live_list that holds @flow's key of this kind now, or 0. */
BW_INLINE __u16 bw_live_find(const struct bw_view *view, const struct bw_flow *flow,
			     enum bw_kind kind)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	__u32 hash, at;

	if (!(header->kinds & 1U << kind))
		return 0;
	hash = bw_key_flow(flow, kind, header->seed).hash >> 32;
	if (BW_LIKELY(!bw_bloom_test(view, &header->bloom, hash)))
		return 0;
	at = bw_view_word(view, header->heads_line, bw_scale(hash, header->bloom.words));
	for (__u32 i = 0; at && i < BW_LIVE_CHAIN; i++) {
		const struct bw_live_record *record = (const void *)bw_view_line(view, at);

		if (!record)
			break;
		if (bw_live_record_is(record, flow, kind)) {
			if (bw_in_force(BW_ACQUIRE(record->allow_until)))
				return BW_LIVE_ALLOW;
			return bw_in_force(BW_ACQUIRE(record->ban_until)) ? BW_LIVE_BAN : 0;
		}
		at = BW_ACQUIRE(record->next);
	}
	return 0;
}
