// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/identity.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "base/memory.h"
#include "client/published.h"
#include "constants.h"
#include "kernel/program.h"

#define PROGRAM_MAPS_MAX 64

static bool array_is_empty(int fd, uint32_t entries)
{
	uint32_t id;

	for (uint32_t key = 0; key < entries; key++)
		if (!bpf_map_lookup_elem(fd, &key, &id))
			return false;
	return true;
}

static int learn_from_map(const struct instance *instance, uint32_t id,
			  struct program_identity *found)
{
	struct bpf_map_info info = { 0 };
	struct bw_constants constants;
	AUTO_CLOSE int fd = -1;

	if (instance_has_map(instance, id)) {
		found->ours = true;
		return 0;
	}
	fd = bpf_map_get_fd_by_id(id);
	if (fd < 0 || bw_bpf_info(fd, &info, sizeof(info)))
		return -1;
	if (info.type == BPF_MAP_TYPE_PROG_ARRAY)
		found->orphaned = array_is_empty(fd, info.max_entries);
	if (strcmp(info.name, BW_CONSTANTS_SECTION) != 0 || info.value_size != sizeof(constants))
		return 0;
	if (bpf_map_lookup_elem(fd, &(uint32_t){ 0 }, &constants))
		return -1;
	found->sequence = constants.sequence;
	found->hook = constants.hook % BW_HOOKS;
	return 0;
}

int program_identify(const struct instance *instance, uint32_t id, struct program_identity *found)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(id);
	uint32_t maps[PROGRAM_MAPS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };

	*found = (struct program_identity){ 0 };
	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	if (bw_bpf_info(fd, &info, sizeof(info)))
		return -1;
	memcpy(found->name, info.name, sizeof(found->name));
	found->is_bloomwall = !strncmp(info.name, PROGRAM_NAME, strlen(PROGRAM_NAME));
	for (size_t i = 0; found->is_bloomwall && i < ARRAY_SIZE(maps) && maps[i]; i++)
		if (learn_from_map(instance, maps[i], found))
			return -1;
	return 0;
}

uint32_t programs_superseded(const struct instance *instance)
{
	struct program_identity found;
	uint32_t hooks = 0;

	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);) {
		if (program_identify(instance, id, &found))
			return UINT32_MAX;
		if (found.ours && found.sequence < instance->state->sequence)
			hooks |= 1U << found.hook;
	}
	return errno == ENOENT ? hooks : UINT32_MAX;
}
