// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/former.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "client/published.h"
#include "kernel/program.h"

#define PROGRAM_MAPS_MAX 64

/* Stops at the first pin for which @visit is true, and returns whether there was one. */
static bool any_pin(bool (*visit)(const char *path, uint32_t id), uint32_t id)
{
	DIR *folder = opendir(instance_pin_dir());
	bool found = false;

	if (!folder)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(folder));) {
		AUTO_FREE char *path = NULL;

		if (entry->d_type == DT_DIR || fnmatch("bloomwall[0-9]*_*", entry->d_name, 0) ||
		    !fnmatch(BW_PIN_PREFIX "*", entry->d_name, 0))
			continue;
		path = instance_pin(entry->d_name);
		found = visit(path, id);
	}
	closedir(folder);
	return found;
}

static bool exists(const char *path, uint32_t unused)
{
	(void)unused;
	return !access(path, F_OK);
}

static bool read_map_info(const char *path, struct bpf_map_info *info)
{
	AUTO_CLOSE const int fd = bpf_obj_get(path);
	AUTO_FREE char *link = must_printf("/proc/self/fd/%d", fd);
	char kind[32] = "";

	/* A pinned program gives its id in the same place, and is told apart by its descriptor. */
	return fd >= 0 && !bw_bpf_info(fd, info, sizeof(*info)) &&
	       readlink(link, kind, sizeof(kind) - 1) > 0 && strstr(kind, "bpf-map");
}

static bool is_map(const char *path, uint32_t id)
{
	struct bpf_map_info info = { 0 };

	return read_map_info(path, &info) && info.id == id;
}

/* Whether the pin is that program, or an array that holds it. */
static bool holds_program(const char *path, uint32_t program)
{
	AUTO_CLOSE const int fd = bpf_obj_get(path);
	struct bpf_map_info info = { 0 };
	uint32_t id;

	if (!read_map_info(path, &info))
		return info.id == program;
	if (info.type != BPF_MAP_TYPE_PROG_ARRAY)
		return false;
	for (uint32_t key = 0; key < info.max_entries; key++)
		if (!bpf_map_lookup_elem(fd, &key, &id) && id == program)
			return true;
	return false;
}

static bool uses_former_map(uint32_t program)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(program);
	uint32_t maps[PROGRAM_MAPS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };

	if (fd < 0 || bw_bpf_info(fd, &info, sizeof(info)) ||
	    strncmp(info.name, PROGRAM_NAME, strlen(PROGRAM_NAME)) != 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(maps) && maps[i]; i++)
		if (former_has_map(maps[i]))
			return true;
	return false;
}

static bool stays_after_unlink(const char *path, uint32_t unused)
{
	(void)unused;
	return unlink(path) && errno != ENOENT;
}

bool former_is_pinned(void)
{
	return any_pin(exists, 0);
}

bool former_has_map(uint32_t id)
{
	return any_pin(is_map, id);
}

bool former_is_attached(void)
{
	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);)
		if (uses_former_map(id) && !any_pin(holds_program, id))
			return true;
	return false;
}

bool former_is_alone(void)
{
	AUTO_FREE char *own = instance_pin(BW_PIN_STATE);

	return access(own, F_OK) && former_is_pinned();
}

int former_refuse(struct error *error)
{
	if (!former_is_alone())
		return 0;
	return error_fail(
		error,
		"the filter in %s is still that of another release; `bloomwall service start` or `bloomwall attach IFACE` takes it over with no gap",
		instance_pin_dir());
}

int former_check_replaced(struct error *error)
{
	if (!former_is_pinned() || !former_is_attached())
		return 0;
	return error_fail(error, "the change is kept, but " FORMER_IS_ATTACHED);
}

int former_remove(struct error *error)
{
	if (any_pin(stays_after_unlink, 0))
		return error_fail(error, "cannot remove the former release's pins in %s: %m",
				  instance_pin_dir());
	return 0;
}
