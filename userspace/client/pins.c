// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Mapping the filter from its pins. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "client/handle.h"
#include "client/published.h"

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

int bw_pins_map(struct bloomwall *handle, struct bw_mapped *mapped)
{
	struct bw_window *state = &handle->window[BLOOMWALL_REGION_STATE];
	int err = show_map(state, open_pin(handle->directory, BW_PIN_STATE));

	if (!err) {
		mapped->swaps = bw_watch_start(state);
		err = show_slots(handle);
	}
	return err == -ENOENT ? -ENODATA : err;
}
