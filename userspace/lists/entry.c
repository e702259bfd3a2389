// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/entry.h"

#include <sys/param.h>

#include "filter/rules.h"

struct bw_flow entry_to_flow(const struct entry *entry)
{
	return (struct bw_flow){
		.src = entry->src.first,
		.dst = entry->scope.dst.first,
		.src_port = entry->scope.src_port_first,
		.dst_port = entry->scope.dst_port_first,
		.protocol = entry->scope.protocol,
		.family = entry->family,
		.flags = entry->scope.protocol ? BW_FLOW_PORTS : 0,
	};
}

struct entry entry_from_flow(const struct bw_flow *flow)
{
	struct entry entry = { .src = { flow->src, flow->src }, .family = flow->family };

	if (flow->flags & BW_FLOW_PORTS)
		entry.scope = (struct bw_scope){
			.dst = { flow->dst, flow->dst },
			.src_port_first = flow->src_port,
			.src_port_last = flow->src_port,
			.dst_port_first = flow->dst_port,
			.dst_port_last = flow->dst_port,
			.protocol = flow->protocol,
		};
	return entry;
}

static struct bw_span whole_space(enum bw_family family)
{
	return prefix_span(&(struct bw_addr){ { 0 } }, 0, family);
}

struct entry entry_for_family(const struct entry *entry, enum bw_family family)
{
	struct entry narrowed = *entry;

	if (entry->family == ENTRY_BOTH_FAMILIES) {
		narrowed.family = family;
		narrowed.src = narrowed.scope.dst = whole_space(family);
	}
	return narrowed;
}

bool entry_limit_ports(struct entry *entry, const struct port_range *ports)
{
	struct bw_scope *scope = &entry->scope;

	if (!scope->protocol)
		*scope = (struct bw_scope){
			.dst = whole_space(entry->family),
			.src_port_last = UINT16_MAX,
			.dst_port_last = UINT16_MAX,
			.protocol = ports->protocol,
		};
	scope->dst_port_first = MAX(scope->dst_port_first, ports->first);
	scope->dst_port_last = MIN(scope->dst_port_last, ports->last);
	return scope->protocol == ports->protocol && scope->dst_port_first <= scope->dst_port_last;
}

bool entry_holds(const struct entry *entry, const struct bw_flow *flow)
{
	return entry_has_family(entry, flow->family) && bw_span_holds(&entry->src, &flow->src) &&
	       bw_scope_holds(&entry->scope, flow, false);
}

void scope_mark_ports(const struct bw_scope *scope, uint32_t *src_bits, uint32_t *dst_bits)
{
	const uint32_t src_width = scope->src_port_last - scope->src_port_first;
	const uint32_t dst_width = scope->dst_port_last - scope->dst_port_first;
	const uint32_t first =
		src_width < dst_width ? scope->src_port_first : scope->dst_port_first;
	uint32_t *bits = src_width < dst_width ? src_bits : dst_bits;

	for (uint32_t i = 0; i <= MIN(src_width, dst_width) && i < BW_PORT_BITS; i++)
		bits[(first + i) % BW_PORT_BITS / 32] |= 1U << (first + i) % 32;
}
