// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `tc_programs INTERFACE` names its tc programs in their order, and ours by their hook. Debian 12's
 * tc and bpftool cannot see tcx.
 */
#include <net/if.h>

#include "base/message.h"
#include "kernel/identity.h"
#include "links/tc.h"

int main(int argc, char **argv)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *program;
	struct program_identity found;

	*vec_push(&indexes, uint32_t) = argc == 2 ? if_nametoindex(argv[1]) : 0;
	if (tc_read(&indexes, &programs))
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
