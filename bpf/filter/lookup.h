/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lookup that XDP, the module and the library share: gather what each slot says about a flow,
 * then decide.
 */
#pragma once

#include "bloom.h"
#include "live.h"
#include "local.h"
#include "rules.h"
#include "state.h"
#include "table.h"
#include "tree.h"

struct bw_evidence {
	struct bw_hits lists;
	__u16 live;	   /* enum bw_live_list, or 0 */
	__u16 allowance;   /* enum bw_allowance, or 0; looked up only after a hit */
	__u16 approximate; /* the approximate filter said "maybe" */
	__u16 cleared;	   /* the Bloom filter said "maybe" and the exact table said no */
};

/* The outcomes from BW_BANNED on drop the packet. */
enum bw_outcome {
	BW_CLEAR,
	BW_CLEARED, /* clear, after a false positive of the Bloom filter */
	BW_ALLOWED, /* listed or banned, but allowed, spared, essential or a reply */
	BW_COUNTED, /* only a count-only list holds it */
	BW_BANNED,
	BW_APPROXIMATE,
	BW_LISTED,
};

struct bw_verdict {
	__u32 outcome;
	__u32 list; /* with BW_LISTED and BW_COUNTED; lists start at 1 */
};

BW_INLINE bool bw_outcome_drops(__u32 outcome)
{
	return outcome >= BW_BANNED;
}

BW_INLINE bool bw_flow_has_tuple(const struct bw_flow *flow)
{
	return flow->flags & (BW_FLOW_PORTS | BW_FLOW_HIDDEN);
}

BW_INLINE void bw_gather_key(const struct bw_view *view, const struct bw_flow *flow,
			     enum bw_kind kind, struct bw_evidence *evidence)
{
	const struct bw_header *header = bw_view_header(view);

	if (header->table[kind].line) {
		const struct bw_key key = bw_key_flow(flow, kind, header->seed);

		if (bw_bloom_test(view, &header->bloom, key.hash >> 32)) {
			const __u32 class = bw_table_find(view, flow, kind, key);

			if (!class)
				evidence->cleared = true;
			bw_class_apply(view, &header->ranges.classes, class, flow,
				       &evidence->lists);
		}
	}
	/* Bloom bits cannot rule out a tuple whose ports are hidden. */
	if (BW_UNLIKELY(header->approx.kinds & 1U << kind) &&
	    ((kind >= BW_TUPLE4 && flow->flags & BW_FLOW_HIDDEN) ||
	     bw_approx_test(view, &header->approx, bw_key_flow(flow, kind, header->seed).hash,
			    kind)))
		evidence->approximate = true;
}

BW_INLINE void bw_gather_ranges(const struct bw_view *view, const struct bw_ranges *ranges,
				const struct bw_flow *flow, enum bw_family family,
				struct bw_hits *hits)
{
	bw_class_apply(view, &ranges->classes,
		       bw_tree_find(view, &ranges->tree[family], &flow->src, family), flow, hits);
}

/* The first list of @ranges that holds @flow, where lists have no modes. */
BW_INLINE __u16 bw_ranges_first(const struct bw_view *view, const struct bw_ranges *ranges,
				const struct bw_flow *flow, enum bw_family family)
{
	struct bw_hits hits = { { 0 } };

	bw_gather_ranges(view, ranges, flow, family, &hits);
	return hits.first[BW_MODE_DROP];
}

BW_INLINE bool bw_evidence_any(const struct bw_evidence *evidence)
{
	return bw_hits_any(&evidence->lists) || evidence->approximate ||
	       evidence->live == BW_LIVE_BAN;
}

/*
 * Each of the three reads one slot. @family repeats the flow's as a constant, so that each family
 * gets code of its own. bw_gather_lists() comes last.
 */
BW_INLINE void bw_gather_live(const struct bw_view *view, const struct bw_flow *flow,
			      enum bw_family family, struct bw_evidence *evidence)
{
	__u16 list = bw_live_find(view, flow, BW_HOST4 + family);

	if (bw_flow_has_tuple(flow))
		list = bw_list_earlier(list, bw_live_find(view, flow, BW_TUPLE4 + family));
	evidence->live = bw_list_earlier(evidence->live, list);
}

BW_INLINE void bw_gather_live_ranges(const struct bw_view *view, const struct bw_flow *flow,
				     enum bw_family family, struct bw_evidence *evidence)
{
	evidence->live = bw_list_earlier(
		evidence->live, bw_ranges_first(view, &bw_view_header(view)->ranges, flow, family));
}

BW_INLINE void bw_gather_lists(const struct bw_view *view, const struct bw_flow *flow,
			       enum bw_family family, struct bw_evidence *evidence)
{
	const struct bw_header *header = bw_view_header(view);

	bw_gather_key(view, flow, BW_HOST4 + family, evidence);
	bw_gather_ranges(view, &header->ranges, flow, family, &evidence->lists);
	if (bw_flow_has_tuple(flow))
		bw_gather_key(view, flow, BW_TUPLE4 + family, evidence);
	if (bw_evidence_any(evidence))
		evidence->allowance = bw_ranges_first(view, &header->allow, flow, family);
}

BW_OUTLINE int bw_flow_is_local_dhcp(const struct bw_flow *flow)
{
	return flow && flow->protocol == BW_UDP &&
	       flow->dst_port == (flow->family == BW_IPV4 ? 68 : 546) &&
	       bw_addr_is_local(&flow->src, flow->family);
}

/* Neighbour discovery and DHCP replies, without which the host falls off its network. */
BW_INLINE bool bw_flow_is_essential(const struct bw_flow *flow)
{
	return flow->flags & BW_FLOW_NEIGHBOUR ||
	       (BW_UNLIKELY(flow->src_port == (flow->family == BW_IPV4 ? 67 : 547)) &&
		bw_flow_is_local_dhcp(flow));
}

/* The first list in @mode that applies, with or without BW_MODE_INBOUND. */
BW_INLINE __u16 bw_hits_first(const struct bw_hits *hits, enum bw_mode mode, bool reply)
{
	const __u16 inbound = hits->first[mode | BW_MODE_INBOUND];

	return inbound && !reply ? bw_list_earlier(hits->first[mode], inbound) : hits->first[mode];
}

/* Precedence: allowances, then live bans, then spared hosts, then lists. */
BW_INLINE struct bw_verdict bw_decide(const struct bw_evidence *evidence,
				      const struct bw_flow *flow)
{
	const bool reply = flow->flags & BW_FLOW_REPLY;
	__u16 list;

	if (!bw_evidence_any(evidence))
		return (struct bw_verdict){ evidence->cleared ? BW_CLEARED : BW_CLEAR, 0 };
	if (evidence->live == BW_LIVE_ALLOW || evidence->allowance == BW_ALLOW_LISTED ||
	    bw_flow_is_essential(flow))
		return (struct bw_verdict){ BW_ALLOWED, 0 };
	if (evidence->live)
		return (struct bw_verdict){ BW_BANNED, 0 };
	if (evidence->allowance)
		return (struct bw_verdict){ BW_ALLOWED, 0 };
	list = bw_hits_first(&evidence->lists, BW_MODE_DROP, reply);
	if (list)
		return (struct bw_verdict){ BW_LISTED, list };
	if (evidence->approximate)
		return (struct bw_verdict){ BW_APPROXIMATE, 0 };
	list = bw_hits_first(&evidence->lists, BW_MODE_COUNT, reply);
	return (struct bw_verdict){ list ? BW_COUNTED : BW_ALLOWED, list };
}

#ifndef __bpf__
/* The three slots of an instance. A view that is not empty holds at least one page. */
struct bw_filter {
	struct bw_view slot[BW_SLOTS];
};

BW_INLINE void bw_gather_family(const struct bw_filter *filter, const struct bw_flow *flow,
				enum bw_family family, struct bw_evidence *evidence)
{
	if (filter->slot[BW_SLOT_LIVE].base)
		bw_gather_live(&filter->slot[BW_SLOT_LIVE], flow, family, evidence);
	if (filter->slot[BW_SLOT_LIVE_RANGES].base)
		bw_gather_live_ranges(&filter->slot[BW_SLOT_LIVE_RANGES], flow, family, evidence);
	if (filter->slot[BW_SLOT_LISTS].base)
		bw_gather_lists(&filter->slot[BW_SLOT_LISTS], flow, family, evidence);
}

/* @flow has been through bw_flow_unmap(). */
static inline struct bw_evidence bw_gather(const struct bw_filter *filter,
					   const struct bw_flow *flow)
{
	struct bw_evidence evidence = { .live = 0 };

	if (flow->family == BW_IPV4)
		bw_gather_family(filter, flow, BW_IPV4, &evidence);
	else
		bw_gather_family(filter, flow, BW_IPV6, &evidence);
	return evidence;
}

static inline struct bw_verdict bw_lookup(const struct bw_filter *filter,
					  const struct bw_flow *flow)
{
	const struct bw_evidence evidence = bw_gather(filter, flow);

	return bw_decide(&evidence, flow);
}

/* @length is at most BW_TEXT_BYTES_MAX. Bans and allowances do not apply to text. */
static inline struct bw_verdict bw_lookup_text(const struct bw_filter *filter, const void *text,
					       __u32 length)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];
	const struct bw_header *header = bw_view_header(view);
	struct bw_evidence evidence = { .live = 0 };
	const struct bw_flow no_flow = { .flags = 0 };
	struct bw_key key;

	if (!header)
		return bw_decide(&evidence, &no_flow);
	key = bw_key_text(text, length, header->seed);
	if (header->table[BW_TEXT].line && bw_bloom_test(view, &header->bloom, key.hash >> 32)) {
		const __u32 class = bw_table_find_text(view, text, length, key);

		evidence.cleared = !class;
		bw_class_apply(view, &header->ranges.classes, class, &no_flow, &evidence.lists);
	}
	if (header->approx.kinds & 1U << BW_TEXT)
		evidence.approximate = bw_approx_test(view, &header->approx, key.hash, BW_TEXT);
	return bw_decide(&evidence, &no_flow);
}
#endif
