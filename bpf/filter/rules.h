/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a class to the lists that hold a flow. */
#pragma once

#include "view.h"

/* Hits: for each enum bw_mode, 16 bits with the first list of that mode to hold a flow, or 0. */
BW_INLINE __u16 bw_hits_get(__u64 hits, __u32 mode)
{
	return hits >> mode % BW_MODES * 16;
}

BW_INLINE bool bw_hits_inbound(__u64 hits)
{
	return hits & (0xffffULL << BW_MODE_INBOUND * 16 |
		       0xffffULL << (BW_MODE_INBOUND | BW_MODE_COUNT) * 16);
}

/* The earlier of two lists, where 0 is none. */
BW_INLINE __u16 bw_list_earlier(__u16 a, __u16 b)
{
	return (__u16)(a - 1) < (__u16)(b - 1) ? a : b;
}

BW_INLINE __u64 bw_hits_add(__u64 hits, __u32 mode, __u16 list)
{
	const __u16 before = bw_hits_get(hits, mode);

	return hits ^ (__u64)(before ^ bw_list_earlier(before, list)) << mode % BW_MODES * 16;
}

/* A flow that hides its ports is taken to match, except by a scope that @allows. */
BW_INLINE bool bw_scope_holds(const struct bw_scope *scope, const struct bw_flow *flow, bool allows)
{
	if (!scope->protocol || !BW_HAS(FLOWS))
		return !scope->protocol;
	if (flow->flags & BW_FLOW_PORTS) {
		if (flow->dst_port < scope->dst_port_first ||
		    flow->dst_port > scope->dst_port_last ||
		    flow->src_port < scope->src_port_first || flow->src_port > scope->src_port_last)
			return false;
	} else if (allows || !(flow->flags & BW_FLOW_HIDES_PORTS)) {
		return false;
	}
	return (flow->protocol == scope->protocol || flow->protocol == BW_PROTOCOL_UNKNOWN) &&
	       bw_span_holds(&scope->dst, &flow->dst);
}

BW_INLINE __u32 bw_port_bit(const __u32 ports[BW_PORT_BITS / 32], __u64 port)
{
	BW_OPAQUE(port);
	return ports[port % BW_PORT_BITS / 32] >> port % 32 & 1;
}

/* False if no entry of @scoped has @flow's ports. */
BW_INLINE bool bw_scoped_may_hold(const struct bw_scoped *scoped, const struct bw_flow *flow)
{
	if (!(flow->flags & BW_FLOW_PORTS))
		return flow->flags & BW_FLOW_HIDES_PORTS;
	return bw_port_bit(scoped->src_ports, flow->src_port) |
	       bw_port_bit(scoped->dst_ports, flow->dst_port);
}

/* With no rules a class is a list, and clang tests it only once if it knows that. */
BW_INLINE __u32 bw_class_narrow(__u32 class)
{
	return BW_HAS(MODES) ? class : (__u16) class;
}

BW_INLINE bool bw_zone_is_off(__u32 zone, __u32 zones_off)
{
	return BW_HAS(ROUTING) && zones_off >> zone % 32 & 1;
}

BW_OUTLINE __u64 bw_rules_apply(const union bw_page *page, __u32 first, const struct bw_flow *flow,
				__u64 hits, __u32 zones_off)
{
	BW_KEEP(flow);
	BW_KEEP(zones_off);
	if (!page || (BW_HAS(FLOWS) && !flow))
		return hits;
	for (__u32 i = 0; i < BW_RULES_MAX; i++) {
		__u64 at = first + i;
		const struct bw_rule *rule;

		BW_OPAQUE(at);
		rule = &page->line[at % BW_PAGE_LINES].rule;
		if (bw_scope_holds(&rule->scope, flow, rule->allows) &&
		    !bw_zone_is_off(rule->zone, zones_off))
			hits = bw_hits_add(hits, rule->mode, rule->list);
		if (!rule->more)
			break;
	}
	return hits;
}

/* Returns @hits with those of @class added. Modes or a zone alone cost no call. */
BW_INLINE __u64 bw_class_apply(const struct bw_view *view, const struct bw_classes *classes,
			       __u32 class, const struct bw_flow *flow, __u64 hits, __u32 zones_off)
{
	const union bw_line *first;
	__u32 line;

	if (!class)
		return hits;
	if (!BW_HAS(MODES) || !classes->line || BW_LIKELY(class <= classes->plain))
		return BW_LIKELY(!hits) ? (__u16) class : bw_hits_add(hits, BW_MODE_DROP, class);
	line = classes->line + (class - classes->plain - 1);
	first = bw_view_line(view, line);
	if (!first)
		return hits;
	if (BW_LIKELY(!hits && first->rule.hits))
		return bw_zone_is_off(first->rule.zone, zones_off) ? 0 : first->rule.hits;
	/* A flow that no call sees can stay in registers. */
	flow = BW_HAS(FLOWS) ? flow : NULL;
	class = first->rule.tail;
	hits = bw_rules_apply(bw_view_page(view, line), line, flow, hits, zones_off);
	if (!class)
		return hits;
	line = classes->line + (class - classes->plain - 1);
	return bw_rules_apply(bw_view_page(view, line), line, flow, hits, zones_off);
}
