// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Mapping the filter from its pins. It calls bpf(2) itself, so as to link nothing but libc. */
#include <errno.h>
#include <limits.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/handle.h"

/* How often a slot may be swapped between finding its map and opening it. */
#define TRIES 100

/* The kernel wants every byte that a command does not use to be zero. */
static const union bpf_attr zero_attr;

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	const long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	return result < 0 ? -errno : (int)result;
}

/* Not BPF_F_RDONLY: the kernel maps a BPF map, even read-only, only through a writable file. */
static int open_pin(const char *directory, const char *name)
{
	union bpf_attr attr = zero_attr;
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s", directory, name) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	attr.pathname = (uintptr_t)path;
	return bpf(BPF_OBJ_GET, &attr);
}

/* Takes a descriptor, which it closes, or the error that came in place of one. */
static int show_map(struct bw_window *window, int fd)
{
	union bpf_attr attr = zero_attr;
	struct bpf_map_info info = { 0 };
	size_t bytes;
	int err;

	if (fd < 0)
		return fd;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	err = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	bytes = (size_t)info.value_size * info.max_entries;
	if (!err && info.id != window->map_id)
		err = bw_window_show(window, fd, 0, bytes < BW_PAGE_BYTES ? BW_PAGE_BYTES : bytes);
	if (!err)
		window->map_id = info.id;
	close(fd);
	return err;
}

static int open_map(__u32 id)
{
	union bpf_attr attr = zero_attr;

	attr.map_id = id;
	return bpf(BPF_MAP_GET_FD_BY_ID, &attr);
}

static int open_slot(const char *directory, __u32 tier, __u32 slot)
{
	const int outer = open_pin(directory, bw_tier_pin(tier));
	union bpf_attr attr = zero_attr;
	__u32 id = 0;
	int err;

	if (outer < 0)
		return outer;
	attr.map_fd = outer;
	attr.key = (uintptr_t)&slot;
	attr.value = (uintptr_t)&id;
	err = bpf(BPF_MAP_LOOKUP_ELEM, &attr);
	close(outer);
	return err ?: open_map(id);
}

static int show_slot(struct bloomwall *handle, const struct bw_state *state, enum bw_slot slot)
{
	int err = -ENOENT;

	for (int try = 0; err == -ENOENT && try < TRIES; try++) {
		const __u32 tier = BW_ACQUIRE(state->tier[slot]);
		const __u32 id = BW_ACQUIRE(state->map_id[slot]);

		if (tier == BW_TIER_NONE) {
			bw_window_blank(&handle->window[slot]);
			return 0;
		}
		err = show_map(&handle->window[slot],
			       id ? open_map(id) : open_slot(handle->directory, tier, slot));
	}
	return err;
}

int bw_pins_map(struct bloomwall *handle, struct bw_mapped *mapped)
{
	struct bw_window *state = &handle->window[BLOOMWALL_REGION_STATE];
	int err = show_map(state, open_pin(handle->directory, BW_PIN_STATE));

	if (!err)
		mapped->swaps = bw_watch_start(state);
	for (int slot = 0; !err && slot < BW_SLOTS; slot++)
		err = show_slot(handle, (const void *)state->view.base, slot);
	return err == -ENOENT ? -ENODATA : err;
}
