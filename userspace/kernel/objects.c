// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/objects.h"

#include "base/memory.h"

#define EMBED(name, file)                                                                          \
	extern const char object_##name[], object_##name##_end[];                                  \
	__asm__(".pushsection .rodata\n.balign 8\nobject_" #name ": .incbin \"" BPF_BUILD "/" file \
		"\"\nobject_" #name "_end:\n.popsection");
#define EMBED_SHAPE(name) EMBED(name, "bpf/" #name ".shape.o")
#define LIST_SHAPE(name) { object_##name, object_##name##_end, BW_SHAPE_##name },

/* The leanest first. */
#define XDP_SHAPES(X) \
	X(xdp_hosts)  \
	X(xdp_ranges) X(xdp_addresses) X(xdp_approximate) X(xdp_flows) X(xdp_general) X(xdp_huge)
#define TC_SHAPES(X) X(tc_general) X(tc_huge)

EMBED(stubs, "bloomwall.bpf.o")
XDP_SHAPES(EMBED_SHAPE)
TC_SHAPES(EMBED_SHAPE)

struct object object_of_stubs(void)
{
	return (struct object){ .bytes = object_stubs, .end = object_stubs_end };
}

static uint32_t features_of_lists(const struct bw_header *header)
{
	const uint32_t tuples = 1U << BW_TUPLE4 | 1U << BW_TUPLE6;
	uint32_t features = 0;

	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		if (header->table[BW_HOST4 + family].line)
			features |= BW_FEATURE_HOSTS;
		if (header->ranges.tree[family].line)
			features |= BW_FEATURE_RANGES;
		if (header->table[BW_TUPLE4 + family].line)
			features |= BW_FEATURE_FLOWS;
	}
	if (header->approx.kinds & ~(1U << BW_TEXT))
		features |= BW_FEATURE_APPROXIMATE;
	if (header->approx.kinds & tuples || header->ranges.classes.line ||
	    header->allow.classes.line)
		features |= BW_FEATURE_FLOWS;
	if (header->destinations.count || header->zones.count)
		features |= BW_FEATURE_ROUTING;
	return features;
}

static uint32_t features_of(const struct bw_filter *filter)
{
	const struct bw_header *lists = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const struct bw_live_header *live = bw_view_live_header(&filter->slot[BW_SLOT_LIVE]);
	uint32_t features = lists ? features_of_lists(lists) : 0;

	if (live && live->kinds)
		features |=
			BW_FEATURE_LIVE | (live->kinds & BW_LIVE_FLOW_KINDS ? BW_FEATURE_FLOWS : 0);
	return features;
}

struct object object_for(const struct bw_filter *filter, uint32_t features, bool tc)
{
	static const struct object xdp_shapes[] = { XDP_SHAPES(LIST_SHAPE) };
	static const struct object tc_shapes[] = { TC_SHAPES(LIST_SHAPE) };
	const struct object *object = tc ? tc_shapes : xdp_shapes;

	features |= features_of(filter);
	while (features & ~object->shape)
		object++;
	return *object;
}
