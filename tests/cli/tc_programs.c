// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Debian 12's tc and bpftool cannot see tcx. `tc_programs INTERFACE` names its tc programs in their
 * order, and ours by their hook. With "ingress" or "egress" after that, it puts a program in front
 * there which accepts every packet.
 */
#include <bpf/bpf.h>
#include <linux/pkt_cls.h>
#include <net/if.h>

#include "kernel/identity.h"
#include "links/tc.h"
#include "report/terminal.h"

static int accept_first(struct tc_hook hook)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = TC_ACT_OK },
					 { .code = BPF_JMP | BPF_EXIT } };
	AUTO_CLOSE const int program = bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "accept", "GPL", code,
						     ARRAY_SIZE(code), NULL);

	return tc_attach(hook, program, &(struct tc_program){ 0 }, &terminal) ? EXIT_ERROR :
										EXIT_OK;
}

int main(int argc, char **argv)
{
	const uint32_t index = argc > 1 ? if_nametoindex(argv[1]) : 0;
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *program;
	struct program_identity found;

	if (argc > 2)
		return accept_first((struct tc_hook){
			index, strcmp(argv[2], "egress") ? TC_INGRESS : TC_EGRESS });
	*vec_push(&indexes, uint32_t) = index;
	if (tc_read(&indexes, &programs, &terminal))
		return EXIT_ERROR;
	vec_for_each(program, &programs) {
		if (program_identify(&(struct instance){ 0 }, program->id, &found))
			return EXIT_ERROR;
		if (found.sequence)
			printf("bloomwall_%s%s\n", hook_is_egress(found.hook) ? "out" : "in",
			       hook_is_bare(found.hook) ? "b" : "");
		else
			puts(found.name);
	}
	return EXIT_OK;
}
