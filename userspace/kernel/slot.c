// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/slot.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/message.h"
#include "base/units.h"
#include "kernel/device.h"

static uint32_t tier_for(enum bw_slot slot, size_t bytes, bool tight)
{
	for (uint32_t tier = 1; tier <= (tight ? 1 : bw_slot_last_tier(slot)); tier++)
		if (bytes <= bw_tier_bytes(tier))
			return tier;
	return BW_TIER_PAGED;
}

int mapped_from_fd(struct mapped *map, int fd)
{
	struct bpf_map_info info = { 0 };
	uint32_t size = sizeof(info);
	void *base = MAP_FAILED;
	size_t bytes = 0;

	if (!bpf_obj_get_info_by_fd(fd, &info, &size)) {
		bytes = (size_t)info.value_size * info.max_entries;
		base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	if (base == MAP_FAILED) {
		say("cannot map the filter: %m");
		close(fd);
		return -1;
	}
	*map = (struct mapped){
		.base = base,
		.bytes = bytes,
		.tier = info.map_flags & BPF_F_INNER_MAP ? BW_TIER_PAGED :
							   tier_for(BW_SLOT_LISTS, bytes, false),
		.id = info.id,
		.fd = fd,
	};
	return 0;
}

int mapped_create(struct mapped *map, enum bw_slot slot, size_t bytes, bool tight)
{
	static const char *const names[BW_SLOTS] = { "bloomwall_lists", "bloomwall_live",
						     "bloomwall_index" };
	const uint32_t tier = tier_for(slot, bytes, tight), element = bw_tier_bytes(tier);
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = BPF_F_MMAPABLE | (tier == BW_TIER_PAGED ? BPF_F_INNER_MAP : 0));
	const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, names[slot], sizeof(uint32_t), element,
				      howmany(bytes, element), &options);

	if (fd < 0)
		return fail("cannot get %s of kernel memory for the filter: %m; %s",
			    bytes_format(roundup(bytes, element)).text,
			    errno == EPERM ? "run this as root" : "free some, or load less");
	return mapped_from_fd(map, fd);
}

int mapped_copy(struct mapped *map, enum bw_slot slot, const struct bw_view *image, bool tight)
{
	const size_t bytes = (size_t)image->lines * BW_LINE_BYTES;

	if (mapped_create(map, slot, bytes, tight))
		return -1;
	memcpy(map->base, image->base, bytes);
	return 0;
}

void mapped_close(struct mapped *map)
{
	if (map->base) {
		munmap(map->base, map->bytes);
		close(map->fd);
	}
	*map = (struct mapped){ 0 };
}

int slot_open(const struct instance *instance, enum bw_slot slot, struct mapped *map)
{
	const uint32_t tier = instance->state->tier[slot], key = slot;
	uint32_t id = instance->state->map_id[slot];
	int fd;

	*map = (struct mapped){ 0 };
	if (tier == BW_TIER_NONE || tier >= BW_TIERS)
		return 0;
	if (!id && bpf_map_lookup_elem(instance->tier_fd[tier], &key, &id))
		return errno == ENOENT ? 0 : fail("cannot find the loaded filter: %m");
	fd = bpf_map_get_fd_by_id(id);
	if (fd < 0)
		return fail("cannot open the loaded filter: %m; run this as root");
	return mapped_from_fd(map, fd);
}

/* An update of an array-of-maps returns only when no lookup that began before it still runs. */
static int put(const struct instance *instance, uint32_t slot, const struct mapped *map)
{
	return map->base ? bpf_map_update_elem(instance->tier_fd[map->tier], &slot, &map->fd, 0) :
			   0;
}

/* Also drops what a killed writer left. Putting @map again waits out those who saw the old tier. */
static void empty_other_tiers(const struct instance *instance, uint32_t slot,
			      const struct mapped *map)
{
	uint32_t *used = &instance->state->tiers_used[slot];

	for (uint32_t tier = 1; tier < BW_TIERS; tier++)
		if (tier != map->tier && *used & 1U << tier && !put(instance, slot, map) &&
		    (!bpf_map_delete_elem(instance->tier_fd[tier], &slot) || errno == ENOENT))
			*used &= ~(1U << tier);
}

int slot_publish(const struct instance *instance, enum bw_slot slot, const struct mapped *map)
{
	struct bw_state *state = instance->state;
	const uint64_t odd = state->sequence | 1;
	int result = 0;

	__atomic_store_n(&state->sequence, odd, __ATOMIC_SEQ_CST);
	__atomic_store_n(&state->map_id[slot], 0, __ATOMIC_SEQ_CST);
	state->tiers_used[slot] |= 1U << map->tier;
	if (put(instance, slot, map)) {
		result = fail("cannot swap in the new filter: %m; the old one is still in force");
	} else {
		__atomic_store_n(&state->tier[slot], map->tier, __ATOMIC_SEQ_CST);
		__atomic_store_n(&state->map_id[slot], map->id, __ATOMIC_SEQ_CST);
	}
	__atomic_store_n(&state->sequence, odd + 1, __ATOMIC_SEQ_CST);
	if (result)
		return result;
	/* The swap stands even if the device refuses, which it says itself. */
	device_bind(instance->state_fd, instance->tier_fd, false);
	empty_other_tiers(instance, slot, map);
	return 0;
}

int slots_open(const struct instance *instance, struct slots *slots)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++) {
		if (slot_open(instance, slot, &slots->map[slot]))
			return -1;
		slots->filter.slot[slot] = mapped_view(&slots->map[slot]);
	}
	return 0;
}

int slots_open_loaded(struct slots *slots)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_READ) || slots_open(&instance, slots))
		return -1;
	if (!slots->map[BW_SLOT_LISTS].base && !slots->map[BW_SLOT_LIVE].base)
		return instance_say_absent();
	return 0;
}

void slots_close(struct slots *slots)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		mapped_close(&slots->map[slot]);
}
