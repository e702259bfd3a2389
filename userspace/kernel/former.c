// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/former.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "client/published.h"
#include "kernel/instance.h"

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

static bool is_map(const char *path, uint32_t id)
{
	AUTO_CLOSE const int fd = bpf_obj_get(path);
	struct bpf_map_info info = { 0 };

	/* A pinned program has an id too, but not the size of a key where a map has it. */
	return fd >= 0 && !bw_bpf_info(fd, &info, sizeof(info)) && info.id == id &&
	       info.key_size <= sizeof(uint64_t);
}

static bool stays_after_unlink(const char *path, uint32_t unused)
{
	(void)unused;
	return unlink(path) && errno != ENOENT && fail("cannot remove %s: %m", path);
}

bool former_is_pinned(void)
{
	return any_pin(exists, 0);
}

bool former_has_map(uint32_t id)
{
	return any_pin(is_map, id);
}

int former_refuse(void)
{
	AUTO_FREE char *own = instance_pin(BW_PIN_STATE);

	if (!access(own, F_OK) || !former_is_pinned())
		return 0;
	return fail(
		"the filter in %s is still that of another release; `bloomwall service start` or `bloomwall attach IFACE` takes it over with no gap",
		instance_pin_dir());
}

int former_remove(void)
{
	return any_pin(stays_after_unlink, 0) ? -1 : 0;
}
