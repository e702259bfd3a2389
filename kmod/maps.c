// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seqlock.h>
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

static bool is_program_array(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_PROG_ARRAY && map->max_entries == BW_HOOKS;
}

/* Takes over the reference to @program, or the error that came in place of one. */
static int maps_of_program(struct bw_maps *maps, struct bpf_prog *program)
{
	struct bpf_map **used;
	int err = -EINVAL;

	if (IS_ERR(program))
		return PTR_ERR(program);
	mutex_lock(&program->aux->used_maps_mutex);
	used = program->aux->used_maps;
	if (program->aux->used_map_cnt == 2 && is_state(used[0]) && is_program_array(used[1])) {
		*maps = (struct bw_maps){ .state = used[0], .programs = used[1] };
		bpf_map_inc(maps->state);
		bpf_map_inc(maps->programs);
		err = 0;
	}
	mutex_unlock(&program->aux->used_maps_mutex);
	bpf_prog_put(program);
	return err;
}

int bw_maps_get(struct bw_maps *maps, int program_fd)
{
	return maps_of_program(maps, bpf_prog_get_type_dev(program_fd, BPF_PROG_TYPE_XDP, false));
}

int bw_maps_get_pinned(struct bw_maps *maps, const char *path)
{
	return maps_of_program(maps, bpf_prog_get_type_path(path, BPF_PROG_TYPE_XDP));
}

void bw_maps_put(struct bw_maps *maps)
{
	bpf_map_put(maps->state);
	bpf_map_put(maps->programs);
}

/*
 * The slots of the program that was last asked about. Its list of maps can be read only under a
 * mutex, since binding one more map to it frees the list, and lookups must not wait for each other.
 * This holds no reference: it is used only while that program is found in force.
 */
static DEFINE_SEQLOCK(known_lock);
static struct known {
	const struct bpf_prog *program;
	u32 id; /* tells it from a later program at the same address */
	struct bw_slots slots;
} known;

void bw_maps_learn(struct bpf_prog *program)
{
	struct known fresh = { .program = program, .id = program->aux->id };

	mutex_lock(&program->aux->used_maps_mutex);
	for (u32 i = 0; i < program->aux->used_map_cnt; i++) {
		struct bpf_map *map = program->aux->used_maps[i];

		if (!is_mappable_array(map) || map->value_size % BW_PAGE_BYTES)
			continue;
		for (int slot = 0; slot < BW_SLOTS; slot++) {
			if (!strcmp(map->name, bw_slot_name(slot)))
				fresh.slots.map[slot] = map;
		}
	}
	mutex_unlock(&program->aux->used_maps_mutex);
	write_seqlock(&known_lock);
	known = fresh;
	write_sequnlock(&known_lock);
	bpf_prog_put(program);
}

static bool recall(const struct bpf_prog *program, struct bw_slots *slots)
{
	unsigned int sequence;
	struct known copy;

	do {
		sequence = read_seqbegin(&known_lock);
		copy = known;
	} while (read_seqretry(&known_lock, sequence));
	*slots = copy.slots;
	return copy.program == program && copy.id == READ_ONCE(program->aux->id);
}

/*
 * A program outlives its place in the array by a grace period, and its maps outlive the program.
 * The loader gives a program its slots before it publishes the program.
 */
struct bpf_prog *bw_maps_slots(const struct bw_maps *maps, struct bw_slots *slots)
{
	while (maps) {
		struct bpf_array *array = container_of(maps->programs, struct bpf_array, map);
		struct bpf_prog *program = READ_ONCE(array->ptrs[BW_HOOK_MAIN]);

		if (!program)
			break;
		if (recall(program, slots))
			return NULL;
		/* If this fails, another program has taken its place. */
		if (!IS_ERR(bpf_prog_inc_not_zero(program)))
			return program;
	}
	*slots = (struct bw_slots){};
	return NULL;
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

void bw_map_get(struct bpf_map *map)
{
	bpf_map_inc(map);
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
