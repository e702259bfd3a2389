// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/vmalloc.h>

#include "maps.h"

static void *array_values(struct bpf_map *map)
{
	return container_of(map, struct bpf_array, map)->value;
}

static bool is_mappable_array(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_ARRAY && map->map_flags & BPF_F_MMAPABLE;
}

static bool is_state(const struct bpf_map *map)
{
	return is_mappable_array(map) && map->value_size == sizeof(struct bw_state) &&
	       str_has_prefix(map->name, BW_PIN_PREFIX);
}

/* The kernel lets into an array-of-maps only maps of its template's type, flags and value size. */
static bool is_tier(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_ARRAY_OF_MAPS && map->max_entries == BW_SLOTS &&
	       is_mappable_array(map->inner_map_meta) &&
	       map->inner_map_meta->value_size % BW_PAGE_BYTES == 0;
}

static bool is_instance(struct bpf_map *const *maps, u32 count)
{
	if (count != BW_TIERS || !is_state(maps[BW_TIER_NONE]))
		return false;
	for (u32 tier = BW_TIER_NONE + 1; tier < BW_TIERS; tier++) {
		if (!is_tier(maps[tier]))
			return false;
	}
	return true;
}

int bw_maps_get(struct bw_maps *maps, int program_fd)
{
	struct bpf_prog *program = bpf_prog_get_type_dev(program_fd, BPF_PROG_TYPE_XDP, false);
	int err = -EINVAL;

	if (IS_ERR(program))
		return PTR_ERR(program);
	mutex_lock(&program->aux->used_maps_mutex);
	if (is_instance(program->aux->used_maps, program->aux->used_map_cnt)) {
		for (u32 tier = 0; tier < BW_TIERS; tier++) {
			maps->tier[tier] = program->aux->used_maps[tier];
			bpf_map_inc(maps->tier[tier]);
		}
		err = 0;
	}
	mutex_unlock(&program->aux->used_maps_mutex);
	bpf_prog_put(program);
	return err;
}

void bw_maps_put(struct bw_maps *maps)
{
	for (u32 tier = 0; tier < BW_TIERS; tier++)
		bpf_map_put(maps->tier[tier]);
}

/*
 * An inner map must outlive its slot by a grace period. This field came with that, in 6.1.75,
 * 6.6.14 and 6.7.2, and keeps the module from building for a kernel where it would be unsafe.
 */
static_assert(sizeof_field(struct bpf_map, free_after_mult_rcu_gp));

struct bpf_map *bw_maps_slot(const struct bw_maps *maps, enum bw_slot slot)
{
	const struct bw_state *state = array_values(maps->tier[BW_TIER_NONE]);
	const u32 tier = BW_ACQUIRE(state->tier[slot]);
	struct bpf_map *outer;
	u32 key = slot;

	if (tier == BW_TIER_NONE || tier >= BW_TIERS)
		return NULL;
	outer = maps->tier[array_index_nospec(tier, BW_TIERS)];
	return outer->ops->map_lookup_elem(outer, &key);
}

struct bw_view bw_map_view(struct bpf_map *map)
{
	u64 lines;

	if (!map)
		return (struct bw_view){ NULL, 0 };
	lines = (u64)map->max_entries * (map->value_size / BW_LINE_BYTES);
	return (struct bw_view){ array_values(map), min_t(u64, lines, BW_IMAGE_LINES_MAX) };
}

u32 bw_map_id(const struct bpf_map *map)
{
	return map ? READ_ONCE(map->id) : 0;
}

bool bw_map_try_get(struct bpf_map *map)
{
	return !IS_ERR(bpf_map_inc_not_zero(map));
}

void bw_map_put(struct bpf_map *map)
{
	bpf_map_put(map);
}

int bw_map_mmap(struct bpf_map *map, struct vm_area_struct *vma)
{
	void *values = array_values(map);
	void *area = PTR_ALIGN_DOWN((void *)map, PAGE_SIZE);

	return remap_vmalloc_range(vma, area, (values - area) >> PAGE_SHIFT);
}
