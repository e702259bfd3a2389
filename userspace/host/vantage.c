// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/vantage.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

/* The inode of the machine's own PID namespace, which is fixed in the kernel's interface. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

static uint32_t mix(uint32_t digest, uint64_t value)
{
	return (digest + value) * 0x9e3779b97f4a7c15ULL >> 32 | 1;
}

/* 0 if it is out of reach. */
static uint64_t inode_of(const char *process, const char *name)
{
	AUTO_FREE char *path = must_printf("/proc/%s/%s", process, name);
	struct stat file;

	return stat(path, &file) ? 0 : file.st_ino;
}

/* Says which file system holds @file, or would. Making, editing or removing it changes nothing. */
static uint32_t mix_place(uint32_t digest, const char *process, const char *file)
{
	AUTO_FREE char *path = must_printf("/proc/%s/root%s", process, file);
	struct statx place = { 0 };
	bool exists = true;

	for (char *slash; statx(AT_FDCWD, path, 0, 0, &place) && (slash = strrchr(path, '/'));) {
		*slash = '\0';
		exists = false;
	}
	digest = mix(mix(digest, place.stx_dev_major), place.stx_dev_minor);
	return mix(digest, exists && place.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static struct vantage vantage_of(const char *process, const char *const *files)
{
	const uint32_t network = mix(0, inode_of(process, "ns/net"));
	/* The second is hidden from a command that may not look at other processes. */
	const uint32_t processes =
		mix(mix(network, inode_of(process, "ns/pid")), inode_of("1", "ns/pid"));
	uint32_t places = mix(0, inode_of(process, "root"));

	for (; *files; files++)
		places = mix_place(places, process, *files);
	return (struct vantage){ .digest = { [SIGHT_NETWORK] = network,
					     [SIGHT_PROCESSES] = processes,
					     [SIGHT_FILES] = places,
					     [SIGHT_ALL] = mix(processes, places) } };
}

struct vantage vantage_find(const char *const *files)
{
	struct vantage own = vantage_of("self", files);

	own.is_host = inode_of("1", "ns/pid") == FIRST_PID_NAMESPACE &&
		      own.digest[SIGHT_ALL] == vantage_of("1", files).digest[SIGHT_ALL];
	return own;
}

bool vantage_covers(const struct vantage *vantage, uint32_t digest)
{
	for (enum sight sight = 0; sight < SIGHTS; sight++)
		if (vantage->digest[sight] == digest)
			return true;
	return vantage->is_host || digest == VANTAGE_NONE;
}
