// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Mapping the filter from its pins. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "client/handle.h"
#include "client/published.h"

#define SWAP_PATIENCE (2 * BW_SECOND)

/* Not BPF_F_RDONLY: the kernel maps a BPF map, even read-only, only through a writable file. */
static int open_pin(const char *directory, const char *name)
{
	union bpf_attr attr = bw_zero_attr;
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s", directory, name) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	attr.pathname = (uintptr_t)path;
	return bw_bpf(BPF_OBJ_GET, &attr);
}

/* Takes a descriptor, which it closes, or the error that came in place of one. */
static int show_map(struct bw_window *window, int fd)
{
	struct bpf_map_info info = { 0 };
	size_t bytes;
	int err;

	if (fd < 0)
		return fd;
	err = bw_bpf_info(fd, &info, sizeof(info));
	bytes = (size_t)info.value_size * info.max_entries;
	if (!err && info.id != window->map_id)
		err = bw_window_show(window, fd, 0, bytes < BW_PAGE_BYTES ? BW_PAGE_BYTES : bytes);
	if (!err)
		window->map_id = info.id;
	close(fd);
	return err;
}

static int show_slots(struct bloomwall *handle)
{
	const int array = open_pin(handle->directory, BW_PIN_MAIN);
	int err = array < 0 ? array : 0;

	for (int slot = 0; !err && slot < BW_SLOTS; slot++) {
		const int fd = bw_published_open(array, slot);

		if (fd == -ENODATA)
			bw_window_blank(&handle->window[slot]);
		else
			err = show_map(&handle->window[slot], fd);
	}
	if (array >= 0)
		close(array);
	return err;
}

static int open_slots(struct bloomwall *handle, struct bw_mapped *mapped)
{
	struct bw_window *state = &handle->window[BLOOMWALL_REGION_STATE];
	const int err = show_map(state, open_pin(handle->directory, BW_PIN_STATE));

	if (err)
		return err;
	mapped->swaps = bw_watch_start(state);
	return show_slots(handle);
}

/* Whether the maps in force are those that are shown already. That takes no privilege to tell. */
static bool keep_slots(const struct bloomwall *handle, struct bw_mapped *mapped)
{
	const struct bw_window *window = handle->window;
	const struct bw_state *state = (const void *)window[BLOOMWALL_REGION_STATE].view.base;
	bool any = false;

	if (!state)
		return false;
	mapped->swaps = bw_watch_start(&window[BLOOMWALL_REGION_STATE]);
	for (int slot = 0; slot < BW_SLOTS; slot++) {
		if (BW_ACQUIRE(state->map_id[slot]) != window[slot].map_id)
			return false;
		any |= window[slot].map_id;
	}
	/* An unloaded instance's state stays empty, whatever is loaded in its place. */
	return any && !(mapped->swaps.seen & 1) && bw_watch_holds(mapped->swaps);
}

/* It waits for each swap only once, since a killed loader's never ends. */
static void await_swap(struct bloomwall *handle, struct bw_watch swaps)
{
	const __u64 end = bw_now() + SWAP_PATIENCE;

	if (!(swaps.seen & 1) || swaps.seen == handle->awaited)
		return;
	handle->awaited = swaps.seen;
	while (bw_watch_holds(swaps) && bw_now() < end)
		usleep(200);
}

int bw_pins_map(struct bloomwall *handle, struct bw_mapped *mapped)
{
	int err;

	if (keep_slots(handle, mapped))
		return 0;
	err = open_slots(handle, mapped);
	if (err != -EACCES && err != -EPERM)
		return err == -ENOENT ? -ENODATA : err;
	while (!keep_slots(handle, mapped)) {
		await_swap(handle, mapped->swaps);
		if (bw_watch_holds(mapped->swaps))
			return -EACCES;
	}
	return 0;
}
