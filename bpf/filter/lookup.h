/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lookup that XDP, the module and the library share: gather what each slot says about a flow,
 * then decide.
 */
#pragma once

#include "approx.h"
#include "bloom.h"
#include "essential.h"
#include "exempt.h"
#include "live.h"
#include "local.h"
#include "rules.h"
#include "state.h"
#include "table.h"
#include "tree.h"

enum bw_finding {
	BW_FOUND_LIVE_ALLOW = BW_LIVE_ALLOW,
	BW_FOUND_LIVE_BAN = BW_LIVE_BAN,
	/* These two are looked up only after a hit. */
	BW_FOUND_ALLOWLISTED = BW_ALLOW_LISTED << 2,
	BW_FOUND_SPARED = BW_ALLOW_SPARED << 2,
	/* The approximate filter said "maybe". */
	BW_FOUND_APPROXIMATE = 1 << 4,
	/* The Bloom filter said "maybe", and the exact table said no. */
	BW_FOUND_FALSE_POSITIVE = 1 << 5,
};

struct bw_evidence {
	__u64 hits;	 /* see bw_hits_get() */
	__u32 found;	 /* enum bw_finding */
	__u32 zones_off; /* of the filter */
};

/* The outcomes from BW_BANNED on drop the packet. */
enum bw_outcome {
	BW_CLEAR,
	BW_FALSE_POSITIVE, /* clear, though the Bloom filter said "maybe" */
	BW_ALLOWED,	   /* listed or banned, but allowed, spared, essential or a reply */
	BW_COUNTED,	   /* only a count-only list holds it */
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
	return BW_HAS(FLOWS) && flow->flags & (BW_FLOW_PORTS | BW_FLOW_HIDES_PORTS);
}

/* Returns the class of @flow's key in the exact table of @kind. */
BW_INLINE __u32 bw_gather_exact(const struct bw_view *view, const struct bw_flow *flow,
				enum bw_kind kind, struct bw_evidence *evidence)
{
	const struct bw_header *header = bw_view_header(view);
	struct bw_key key;
	__u32 class;

	if (!header->table[kind].line || !BW_HAS(HOSTS))
		return 0;
	key = bw_key_exact(header, flow, kind);
	if (!bw_key_lacks_ports(flow, kind) && !bw_table_is_direct(header, kind) &&
	    !bw_bloom_test(view, &header->bloom, key.hash >> 32))
		return 0;
	class = bw_class_narrow(bw_table_find(view, flow, kind, key));
	if (!class)
		evidence->found |= BW_FOUND_FALSE_POSITIVE;
	evidence->hits = bw_class_apply(view, &header->ranges.classes, class, flow, evidence->hits,
					evidence->zones_off);
	return class;
}

BW_INLINE void bw_gather_approximate(const struct bw_view *view, const struct bw_flow *flow,
				     enum bw_kind kind, struct bw_evidence *evidence)
{
	const struct bw_header *header = bw_view_header(view);

	if (header->approx.kinds & 1U << kind && BW_HAS(APPROXIMATE) &&
	    (bw_key_lacks_ports(flow, kind) ||
	     bw_approx_holds(view, &header->approx, bw_approx_hash(header, flow, kind), kind)))
		evidence->found |= BW_FOUND_APPROXIMATE;
}

BW_INLINE void bw_gather_tree(const struct bw_view *view, const struct bw_tree *tree,
			      const struct bw_flow *flow, enum bw_family family,
			      struct bw_evidence *evidence)
{
	const __u32 class = bw_class_narrow(bw_tree_find(view, tree, &flow->src, family));

	evidence->hits = bw_class_apply(view, &bw_view_header(view)->ranges.classes, class, flow,
					evidence->hits, evidence->zones_off);
}

/* Returns the enum bw_allowance that holds @flow first, or 0. */
BW_INLINE __u64 bw_allowance_find(const struct bw_view *view, const struct bw_flow *flow,
				  enum bw_family family)
{
	const struct bw_ranges *allow = &bw_view_header(view)->allow;
	const __u32 class = bw_tree_find(view, &allow->tree[family], &flow->src, family);

	return bw_class_apply(view, &allow->classes, class, flow, 0, 0) & 3;
}

BW_INLINE bool bw_evidence_any(const struct bw_evidence *evidence)
{
	return evidence->hits | (evidence->found & (BW_FOUND_LIVE_BAN | BW_FOUND_APPROXIMATE));
}

/* Here and below, @family repeats the flow's as a constant, so that each gets code of its own. */
BW_INLINE void bw_gather_live(const struct bw_view *view, const struct bw_flow *flow,
			      enum bw_family family, struct bw_evidence *evidence)
{
	evidence->found |= bw_live_find(view, flow, BW_LIVE_HOST + family);
	evidence->found |= bw_live_find(view, flow, BW_LIVE_PREFIX + family);
	if (bw_flow_has_tuple(flow)) {
		evidence->found |= bw_live_find(view, flow, BW_LIVE_TUPLE + family);
		evidence->found |= bw_live_find(view, flow, BW_LIVE_RULES + family);
	}
}

BW_INLINE void bw_gather_lists(const struct bw_view *view, const struct bw_flow *flow,
			       enum bw_family family, struct bw_evidence *evidence)
{
	const struct bw_header *header = bw_view_header(view);
	const __u32 host = bw_gather_exact(view, flow, BW_HOST4 + family, evidence);

	if (!(host && header->hosts_settled) && BW_HAS(RANGES))
		bw_gather_tree(view, &header->ranges.tree[family], flow, family, evidence);
	bw_gather_approximate(view, flow, BW_HOST4 + family, evidence);
	if (!bw_flow_has_tuple(flow))
		return;
	if (BW_UNLIKELY(header->scoped.tree[family].line) &&
	    bw_scoped_may_hold(&header->scoped, flow))
		bw_gather_tree(view, &header->scoped.tree[family], flow, family, evidence);
	bw_gather_exact(view, flow, BW_TUPLE4 + family, evidence);
	bw_gather_approximate(view, flow, BW_TUPLE4 + family, evidence);
}

/* The first list in @mode that applies, with or without BW_MODE_INBOUND. */
BW_INLINE __u16 bw_hits_first(__u64 hits, enum bw_mode mode, const struct bw_flow *flow)
{
	const __u16 inbound = bw_hits_get(hits, mode | BW_MODE_INBOUND);

	if (BW_LIKELY(!inbound) || flow->flags & BW_FLOW_REPLY)
		return bw_hits_get(hits, mode);
	if (BW_LIKELY(!bw_hits_get(hits, mode)))
		return inbound;
	return bw_list_earlier(bw_hits_get(hits, mode), inbound);
}

/* Precedence: allowances, then live bans, then spared hosts, then lists. */
BW_INLINE struct bw_verdict bw_decide(const struct bw_evidence *evidence,
				      const struct bw_flow *flow)
{
	const __u32 found = evidence->found;
	__u16 list;

	if (!bw_evidence_any(evidence))
		return (struct bw_verdict){ found & BW_FOUND_FALSE_POSITIVE ? BW_FALSE_POSITIVE :
									      BW_CLEAR,
					    0 };
	if (found & (BW_FOUND_LIVE_ALLOW | BW_FOUND_ALLOWLISTED) || bw_flow_is_essential(flow))
		return (struct bw_verdict){ BW_ALLOWED, 0 };
	if (BW_UNLIKELY(found & (BW_FOUND_LIVE_BAN | BW_FOUND_SPARED)))
		return (struct bw_verdict){ found & BW_FOUND_LIVE_BAN ? BW_BANNED : BW_ALLOWED, 0 };
	list = bw_hits_first(evidence->hits, BW_MODE_DROP, flow);
	if (BW_LIKELY(list))
		return (struct bw_verdict){ BW_LISTED, list };
	if (found & BW_FOUND_APPROXIMATE)
		return (struct bw_verdict){ BW_APPROXIMATE, 0 };
	list = bw_hits_first(evidence->hits, BW_MODE_COUNT, flow);
	return (struct bw_verdict){ list ? BW_COUNTED : BW_ALLOWED, list };
}

/* The slots of an instance. A view that is not empty holds at least one page. */
struct bw_filter {
	struct bw_view slot[BW_SLOTS];
	__u32 zones_off; /* bit n: the lists of zone n do not apply to the packet */
};

BW_INLINE __u32 bw_zones_off(const struct bw_view *image, __u32 interface)
{
	const struct bw_addr key = { { interface } };

	return BW_HAS(ROUTING) ?
		       bw_tree_find(image, &bw_view_header(image)->zones_off, &key, BW_IPV4) :
		       0;
}

/* What bears on a flow's source. */
BW_INLINE struct bw_evidence bw_gather_family(const struct bw_filter *filter,
					      const struct bw_flow *flow, enum bw_family family)
{
	const struct bw_view *lists = &filter->slot[BW_SLOT_LISTS];
	struct bw_evidence evidence = { .zones_off = filter->zones_off };

	if (BW_HAS(LIVE) && !bw_view_is_empty(&filter->slot[BW_SLOT_LIVE]))
		bw_gather_live(&filter->slot[BW_SLOT_LIVE], flow, family, &evidence);
	if (bw_view_is_empty(lists))
		return evidence;
	bw_gather_lists(lists, flow, family, &evidence);
	if (evidence.found & BW_FOUND_LIVE_BAN ||
	    (bw_evidence_any(&evidence) && bw_view_header(lists)->overruled[family].count))
		evidence.found |= bw_allowance_find(lists, flow, family) << 2;
	return evidence;
}

/* Multicast and broadcast are no host's address, and a query by source has none. */
BW_INLINE bool bw_flow_has_destination(const struct bw_flow *flow)
{
	const __u32 first = flow->dst.word[0];

	if (flow->family == BW_IPV4)
		return first && first >> 28 != 0xe && first != ~0U;
	return first >> 24 != 0xff && !bw_addr_is_zero(&flow->dst);
}

/*
 * What bears on a destination, which is the source of @mirror. Allowances apply to it as to the
 * packets that would come back. Bans are on sources alone.
 */
BW_INLINE struct bw_evidence bw_gather_mirror(const struct bw_filter *filter,
					      const struct bw_flow *mirror, enum bw_family family)
{
	const struct bw_view *lists = &filter->slot[BW_SLOT_LISTS],
			     *live = &filter->slot[BW_SLOT_LIVE];
	const struct bw_view inner = bw_view_inner(lists, bw_view_header(lists)->destinations);
	struct bw_evidence evidence = { .zones_off = filter->zones_off };

	if (!bw_view_is_empty(&inner))
		bw_gather_lists(&inner, mirror, family, &evidence);
	evidence.found = 0;
	if (!evidence.hits)
		return evidence;
	if (!bw_view_is_empty(live))
		bw_gather_live(live, mirror, family, &evidence);
	evidence.found = (evidence.found & BW_FOUND_LIVE_ALLOW) |
			 bw_allowance_find(lists, mirror, family) << 2;
	return evidence;
}

BW_INLINE struct bw_verdict bw_lookup_destination(const struct bw_filter *filter,
						  const struct bw_flow *flow)
{
	const struct bw_view *lists = &filter->slot[BW_SLOT_LISTS];
	struct bw_evidence evidence;
	struct bw_flow mirror;

	if (bw_view_is_empty(lists) || !bw_view_header(lists)->destinations.count ||
	    !bw_flow_has_destination(flow))
		return (struct bw_verdict){ BW_CLEAR, 0 };
	mirror = bw_flow_mirror(flow);
	evidence = mirror.family == BW_IPV4 ? bw_gather_mirror(filter, &mirror, BW_IPV4) :
					      bw_gather_mirror(filter, &mirror, BW_IPV6);
	/* DHCP's ports open no way out. A client that cannot reach its server asks by broadcast. */
	mirror.protocol = 0;
	return bw_decide(&evidence, &mirror);
}

/* The two addresses of a packet are judged apart: an allowed source reaches no listed destination.
 */
BW_INLINE struct bw_verdict bw_verdict_worse(struct bw_verdict source,
					     struct bw_verdict destination)
{
	return destination.outcome > source.outcome ? destination : source;
}

#ifndef __bpf__
/* @flow has no IPv4-mapped source. */
static inline struct bw_evidence bw_gather(const struct bw_filter *filter,
					   const struct bw_flow *flow)
{
	return flow->family == BW_IPV4 ? bw_gather_family(filter, flow, BW_IPV4) :
					 bw_gather_family(filter, flow, BW_IPV6);
}

static inline struct bw_verdict bw_lookup_source(const struct bw_filter *filter,
						 const struct bw_flow *flow)
{
	const struct bw_evidence evidence = bw_gather(filter, flow);

	return bw_decide(&evidence, flow);
}

/* @filter without the lists that exempt an address of @flow. */
BW_INLINE struct bw_filter bw_filter_for(const struct bw_filter *filter, const struct bw_flow *flow)
{
	struct bw_filter own = *filter;

	own.zones_off = bw_zones_off_for(&own.slot[BW_SLOT_LISTS], flow, own.zones_off);
	return own;
}

/* The verdict on a packet that arrives. @flow has been through bw_flow_unmap(). */
static inline struct bw_verdict bw_lookup(const struct bw_filter *all, const struct bw_flow *flow)
{
	const struct bw_filter own = bw_filter_for(all, flow), *filter = &own;
	struct bw_verdict verdict;

	/* Two calls, since a pointer to either flow would keep both out of registers. */
	if (BW_UNLIKELY(bw_flow_is_mixed(flow))) {
		struct bw_flow unmapped = *flow;

		bw_flow_unmap_source(&unmapped);
		verdict = bw_lookup_source(filter, &unmapped);
	} else {
		verdict = bw_lookup_source(filter, flow);
	}
	if (bw_outcome_drops(verdict.outcome))
		return verdict;
	return bw_verdict_worse(verdict, bw_lookup_destination(filter, flow));
}
#endif
