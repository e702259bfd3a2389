/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a class to the lists that hold a flow. */
#pragma once

#include "view.h"

/* For each enum bw_mode, the first list of that mode that holds the flow, or 0. */
struct bw_hits {
	__u16 first[BW_MODES];
} __attribute__((__aligned__(8)));

/* The earlier of two lists, where 0 is none. */
BW_INLINE __u16 bw_list_earlier(__u16 a, __u16 b)
{
	return (__u16)(a - 1) < (__u16)(b - 1) ? a : b;
}

BW_INLINE bool bw_hits_any(const struct bw_hits *hits)
{
	__u64 all;

	__builtin_memcpy(&all, hits, sizeof(all));
	return all;
}

/* A flow that hides its ports is taken to match, except by a scope that @allows. */
BW_INLINE bool bw_scope_holds(const struct bw_scope *scope, const struct bw_flow *flow, bool allows)
{
	if (!scope->protocol)
		return true;
	if (flow->flags & BW_FLOW_PORTS) {
		if (flow->dst_port < scope->dst_port_first ||
		    flow->dst_port > scope->dst_port_last ||
		    flow->src_port < scope->src_port_first || flow->src_port > scope->src_port_last)
			return false;
	} else if (allows || !(flow->flags & BW_FLOW_HIDDEN)) {
		return false;
	}
	return (flow->protocol == scope->protocol || flow->protocol == BW_PROTOCOL_UNKNOWN) &&
	       bw_span_holds(&scope->dst, &flow->dst);
}

BW_OUTLINE int bw_rules_apply(const union bw_page *page, __u32 first, const struct bw_flow *flow,
			      struct bw_hits *hits)
{
	if (!page || !flow || !hits)
		return 0;
	for (__u32 i = 0; i < BW_RULES_MAX; i++) {
		__u64 at = first + i;
		const struct bw_rule *rule;

		BW_OPAQUE(at);
		rule = &page->line[at % BW_PAGE_LINES].rule;
		if (bw_scope_holds(&rule->scope, flow, rule->allows) && bw_in_force(rule->until)) {
			__u16 *hit = &hits->first[rule->mode % BW_MODES];

			*hit = bw_list_earlier(*hit, rule->list);
		}
		if (!rule->more)
			break;
	}
	return 0;
}

BW_INLINE void bw_class_apply(const struct bw_view *view, const struct bw_classes *classes,
			      __u32 class, const struct bw_flow *flow, struct bw_hits *hits)
{
	__u32 line;

	if (!class)
		return;
	if (BW_LIKELY(class <= classes->plain)) {
		hits->first[BW_MODE_DROP] = bw_list_earlier(hits->first[BW_MODE_DROP], class);
		return;
	}
	line = classes->line + (class - classes->plain - 1);
	bw_rules_apply(bw_view_page(view, line), line, flow, hits);
}
