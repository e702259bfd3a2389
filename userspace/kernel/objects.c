// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/objects.h"

#include "base/memory.h"
#include "filter/uses.h"

/* Through the GOT, as default visibility has it, arm64's linker gives these labels one address. */
#define EMBED(name, file)                                                                          \
	extern const char __attribute__((visibility("hidden"))) object_##name[],                   \
		object_##name##_end[];                                                             \
	__asm__(".pushsection .rodata\n.balign 8\nobject_" #name ": .incbin \"" BPF_BUILD "/" file \
		"\"\nobject_" #name "_end:\n.popsection");
#define EMBED_SHAPE(name) EMBED(name, "bpf/" #name ".shape.o")
#define LIST_SHAPE(name) { object_##name, object_##name##_end, BW_SHAPE_##name },

/* The leanest first. */
#define XDP_SHAPES(X) \
	X(xdp_hosts)  \
	X(xdp_ranges) X(xdp_sources) X(xdp_limits) X(xdp_flows) X(xdp_general) X(xdp_huge)
#define TC_SHAPES(X) X(tc_general) X(tc_huge)

EMBED(stubs, "bloomwall.bpf.o")
XDP_SHAPES(EMBED_SHAPE)
TC_SHAPES(EMBED_SHAPE)

struct object object_of_stubs(void)
{
	return (struct object){ .bytes = object_stubs, .end = object_stubs_end };
}

struct object object_for(const struct bw_filter *filter, uint32_t features, bool tc)
{
	static const struct object xdp_shapes[] = { XDP_SHAPES(LIST_SHAPE) };
	static const struct object tc_shapes[] = { TC_SHAPES(LIST_SHAPE) };
	const struct object *object = tc ? tc_shapes : xdp_shapes;

	features |= bw_filter_features(filter);
	while (features & ~object->shape)
		object++;
	return *object;
}
