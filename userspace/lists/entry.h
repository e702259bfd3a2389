/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An entry: what one line of a list, one ban or one allowance means. */
#pragma once

#include "filter/layout.h"
#include "lists/addr.h"

/* Only a flow entry with `*` for both addresses has it. Its spans are then IPv6's whole space. */
#define ENTRY_BOTH_FAMILIES BW_FAMILIES

/*
 * It has no padding, and equal entries have equal bytes. An address entry's @scope is all zero. In
 * a flow entry, `*` is the family's whole space, or ports 0 to 65535.
 */
struct entry {
	struct bw_span src;
	struct bw_scope scope;
	uint32_t family;
};

/* The ports of --ports, as "tcp/22,25" or "udp/1000-2000" gives them. */
struct port_range {
	uint16_t first;
	uint16_t last;
	uint32_t protocol;
};

static inline struct entry entry_from_span(struct bw_span span, enum bw_family family)
{
	return (struct entry){ .src = span, .family = family };
}

static inline bool entry_has_family(const struct entry *entry, enum bw_family family)
{
	return entry->family == family || entry->family == ENTRY_BOTH_FAMILIES;
}

/* One address, or one full tuple: a key that is hashed whole. */
static inline bool entry_is_key(const struct entry *entry)
{
	const struct bw_scope *scope = &entry->scope;

	return span_is_host(&entry->src) &&
	       (!scope->protocol ||
		(span_is_host(&scope->dst) && scope->src_port_first == scope->src_port_last &&
		 scope->dst_port_first == scope->dst_port_last));
}

/* The query that a key stands for, and back. */
struct bw_flow entry_to_flow(const struct entry *entry);
struct entry entry_from_flow(const struct bw_flow *flow);

/* @entry as it applies to one of its families. */
struct entry entry_for_family(const struct entry *entry, enum bw_family family);

/* Narrows @entry to one range of destination ports. False if nothing is left. */
bool entry_limit_ports(struct entry *entry, const struct port_range *ports);

bool entry_holds(const struct entry *entry, const struct bw_flow *flow);

/* Sets the bits of whichever of @scope's two port ranges is the narrower, modulo BW_PORT_BITS. */
void scope_mark_ports(const struct bw_scope *scope, uint32_t *src_bits, uint32_t *dst_bits);
