// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/objects.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "base/memory.h"
#include "client/published.h"
#include "constants.h"
#include "filter/uses.h"
#include "specialize/specialize.h"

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

/* The descriptor of the map of BW_CONSTANTS_SECTION in a linked @program, or -1. */
static int find_constants(const struct bpf_program *program)
{
	const struct bpf_insn *insn = bpf_program__insns(program);

	for (size_t left = bpf_program__insn_cnt(program); left--; insn++) {
		struct bpf_map_info info = { 0 };

		if (insn->code == LOAD_WIDE && insn->src_reg == BPF_PSEUDO_MAP_VALUE &&
		    !bw_bpf_info(insn->imm, &info, sizeof(info)) &&
		    !strcmp(info.name, BW_CONSTANTS_SECTION))
			return insn->imm;
	}
	return -1;
}

/* libbpf calls this once it has linked a policy's program and frozen its constants. */
static int rewrite_program(struct bpf_program *program, struct bpf_prog_load_opts *options,
			   long cookie)
{
	struct bw_constants constants;
	const struct frozen_map map = { find_constants(program), (const uint8_t *)&constants,
					sizeof(constants) };
	struct linked linked = { 0 };
	int code;

	(void)cookie;
	if (!options->func_info_cnt)
		return -EINVAL;
	if (bpf_map_lookup_elem(map.fd, &(uint32_t){ 0 }, &constants))
		return -errno;
	vec_append(&linked.code, bpf_program__insns(program), bpf_program__insn_cnt(program),
		   sizeof(struct bpf_insn));
	vec_append(&linked.functions, options->func_info, options->func_info_cnt,
		   sizeof(struct bpf_func_info));
	specialize(&linked, &map);
	code = bpf_program__set_insns(program, linked.code.items, linked.code.count);
	/* No more functions are left than there were, so libbpf's array has room for them. */
	memcpy((void *)options->func_info, linked.functions.items,
	       linked.functions.count * sizeof(struct bpf_func_info));
	options->func_info_cnt = linked.functions.count;
	options->line_info = NULL;
	options->line_info_cnt = options->line_info_rec_size = 0;
	vec_free(&linked.code);
	vec_free(&linked.functions);
	return code;
}

__attribute__((constructor)) static void claim_sections(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, options, .prog_prepare_load_fn = rewrite_program);

	libbpf_register_prog_handler(BW_XDP_SECTION, BPF_PROG_TYPE_XDP, BPF_XDP, &options);
	libbpf_register_prog_handler(BW_TC_SECTION, BPF_PROG_TYPE_SCHED_CLS, 0, &options);
}
