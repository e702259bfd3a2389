// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/stubs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>

#include "kernel/program.h"

void stubs_retire_hooks(const struct instance *instance, uint32_t hooks)
{
	struct program_identity found;

	hooks &= instance->state->hooks;
	for (uint32_t id = 0; hooks && !bpf_prog_get_next_id(id, &id);) {
		if (program_identify(instance, id, &found))
			return;
		for (enum bw_hook hook = 0; found.ours && hook < BW_HOOKS; hook++)
			if (!strcmp(found.name, program_stub_name(hook)))
				hooks &= ~(1U << hook);
	}
	if (!hooks || errno != ENOENT)
		return;
	/* In this order, no program is ever left that publishing would pass over. */
	for (uint32_t hook = 0; hook < BW_HOOKS; hook++)
		if (hooks & 1U << hook &&
		    (!bpf_map_delete_elem(instance_array(instance, hook), &hook) ||
		     errno == ENOENT))
			instance->state->hooks &= ~(1U << hook);
}
