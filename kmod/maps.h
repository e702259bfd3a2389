/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An instance's BPF maps. All that depends on the BPF subsystem's internals is behind this. */
#pragma once

#include "filter/state.h"
#include "filter/view.h"

struct bpf_map;
struct bpf_prog;
struct vm_area_struct;

struct bw_maps {
	struct bpf_map *state;
	struct bpf_map *programs; /* the array of BW_HOOK_MAIN */
};

struct bw_slots {
	struct bpf_map *map[BW_SLOTS]; /* NULL: empty */
};

/* Takes a reference to each map of the program, after checking that they make an instance. */
int bw_maps_get(struct bw_maps *maps, int program_fd);
int bw_maps_get_pinned(struct bw_maps *maps, const char *path);
void bw_maps_put(struct bw_maps *maps);

/*
 * Sets @slots to those in force, which last until the end of the caller's RCU section, and returns
 * NULL. @maps may be NULL. If the program in force is new, it returns a reference to that instead:
 * hand it to bw_maps_learn(), which may sleep, and ask again.
 */
struct bpf_prog *bw_maps_slots(const struct bw_maps *maps, struct bw_slots *slots);
void bw_maps_learn(struct bpf_prog *program);

/* Both take NULL. */
struct bw_view bw_map_view(struct bpf_map *map);
u32 bw_map_id(const struct bpf_map *map);

/* Called inside the RCU section that found @map. */
void bw_map_get(struct bpf_map *map);
void bw_map_put(struct bpf_map *map);

/* Maps the start of @map's values. The caller has checked the length. */
int bw_map_mmap(struct bpf_map *map, struct vm_area_struct *vma);
