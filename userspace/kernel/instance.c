// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/instance.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "client/published.h"
#include "kernel/device.h"
#include "kernel/former.h"
#include "constants.h"
#include "kernel/program.h"
#include "kernel/publish.h"
#include "kernel/requirements.h"

static const struct {
	const char *name;
	size_t fd; /* where struct instance has its descriptor */
} pins[] = {
	{ BW_PIN_STATE, offsetof(struct instance, state_fd) },
	{ BW_PIN_COUNTERS, offsetof(struct instance, counters_fd) },
	{ BW_PIN_SAMPLES, offsetof(struct instance, samples_fd) },
	{ BW_PIN_MAIN, offsetof(struct instance, main_fd) },
	{ BW_PIN_PREFIX "tc", offsetof(struct instance, tc_fd) },
	{ BW_PIN_PREFIX "xdp", offsetof(struct instance, single_fd) },
};

#define PINS ARRAY_SIZE(pins)

const char *instance_pin_dir(void)
{
	const char *directory = getenv("BLOOMWALL_PIN_DIR");

	return directory && *directory ? directory : BW_PIN_DIR;
}

char *instance_pin(const char *name)
{
	return must_printf("%s/%s", instance_pin_dir(), name);
}

static int *pin_fd(const struct instance *instance, unsigned int pin)
{
	return (int *)((char *)instance + pins[pin].fd);
}

int instance_array(const struct instance *instance, enum bw_hook hook)
{
	if (hook_is_tc(hook))
		return instance->tc_fd;
	return hook == BW_HOOK_SINGLE ? instance->single_fd : instance->main_fd;
}

bool instance_has_map(const struct instance *instance, uint32_t id)
{
	for (unsigned int pin = 0; instance->state && pin < PINS; pin++) {
		struct bpf_map_info info = { 0 };

		if (!bw_bpf_info(*pin_fd(instance, pin), &info, sizeof(info)) && info.id == id)
			return true;
	}
	return former_has_map(id);
}

uint64_t instance_own_netns(void)
{
	struct stat netns;

	return stat("/proc/self/ns/net", &netns) ? 0 : netns.st_ino;
}

static int refuse(const char *action, const char *path, struct error *error)
{
	if (errno == EPERM && strchr(instance_pin_dir(), '.'))
		return error_fail(error, "cannot %s %s: a BPF file system allows no dot in a name",
				  action, path);
	if (errno == EPERM || errno == EACCES)
		return error_fail(error, "cannot %s %s: %m; run this as root", action, path);
	return error_fail(error, "cannot %s %s: %m", action, path);
}

static int make_directory(const char *path, struct error *error)
{
	AUTO_FREE char *copy = must(strdup(path));
	char *existing = copy;
	struct statfs fs;

	while (statfs(existing, &fs)) {
		if (errno != ENOENT || !strcmp(existing, "."))
			return refuse("reach", path, error);
		existing = dirname(existing);
	}
	if (fs.f_type != BPF_FS_MAGIC)
		return error_fail(
			error,
			"%s is not on a BPF file system. Mount one with `mount -t bpf bpf /sys/fs/bpf`, or give a container the host's; to enter a network namespace use `nsenter --net`, as `ip netns exec` hides it",
			path);
	return directory_make(path, 0700) ? refuse("create", path, error) : 0;
}

/* Returns as instance_try_open(). */
static int open_pins(struct instance *instance, struct error *error)
{
	for (unsigned int pin = 0; pin < PINS; pin++) {
		AUTO_FREE char *path = instance_pin(pins[pin].name);
		int *fd = pin_fd(instance, pin);

		if (*fd < 0)
			*fd = bpf_obj_get(path);
		if (*fd < 0)
			return errno == ENOENT ? INSTANCE_ABSENT : refuse("open", path, error);
	}
	instance->state = mmap(NULL, sizeof(*instance->state), PROT_READ | PROT_WRITE, MAP_SHARED,
			       instance->state_fd, 0);
	if (instance->state != MAP_FAILED)
		return 0;
	instance->state = NULL;
	return refuse("map the state in", instance_pin_dir(), error);
}

static int open_locked(struct instance *instance, enum instance_access access, struct error *error)
{
	const char *path = instance_pin_dir();
	int result;

	if (access >= INSTANCE_CREATE && (kernel_check(error) || make_directory(path, error)))
		return -1;
	instance->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (instance->directory < 0)
		return errno == ENOENT && access < INSTANCE_CREATE ? INSTANCE_ABSENT :
								     refuse("open", path, error);
	if (flock(instance->directory, access == INSTANCE_READ ? LOCK_SH : LOCK_EX))
		return refuse("lock", path, error);
	if (access != INSTANCE_TAKE_OVER && former_refuse(error))
		return -1;
	result = open_pins(instance, error);
	if (result != INSTANCE_ABSENT || access < INSTANCE_CREATE)
		return result;
	if (program_pin_maps(path, error))
		return -1;
	result = open_pins(instance, error);
	return result == INSTANCE_ABSENT ? refuse("open the maps in", path, error) : result;
}

int instance_try_open(struct instance *instance, enum instance_access access, struct error *error)
{
	int result;

	*instance = (struct instance){ .has_fds = true, .directory = -1 };
	for (unsigned int pin = 0; pin < PINS; pin++)
		*pin_fd(instance, pin) = -1;
	result = open_locked(instance, access, error);
	if (!result && access >= INSTANCE_CREATE)
		result = device_pin(instance, error);
	/* A failure here does not stop the command, which may be the one that mends the cause. */
	if (!result && access != INSTANCE_READ && publish_is_unfinished(instance))
		publish_again(instance, error);
	if (result)
		instance_close(instance);
	return result;
}

int instance_fail_absent(struct error *error)
{
	return error_fail(
		error,
		"nothing is loaded in %s; start with `bloomwall attach IFACE LIST...` or `bloomwall load LIST...`",
		instance_pin_dir());
}

int instance_open(struct instance *instance, enum instance_access access, struct error *error)
{
	const int result = instance_try_open(instance, access, error);

	return result == INSTANCE_ABSENT ? instance_fail_absent(error) : result;
}

void instance_unlock(const struct instance *instance)
{
	flock(instance->directory, LOCK_UN);
}

int instance_remove(const struct instance *instance, struct error *error)
{
	unlinkat(instance->directory, BW_PIN_DEVICE, 0);
	for (unsigned int pin = 0; pin < PINS; pin++)
		if (unlinkat(instance->directory, pins[pin].name, 0) && errno != ENOENT)
			return refuse("remove the pins in", instance_pin_dir(), error);
	unlinkat(instance->directory, BW_PIN_REQUESTS, 0);
	return 0;
}

void instance_close(struct instance *instance)
{
	if (instance->state)
		munmap(instance->state, sizeof(*instance->state));
	if (instance->has_fds) {
		for (unsigned int pin = 0; pin < PINS; pin++)
			close_indirect(pin_fd(instance, pin));
		close_indirect(&instance->directory);
	}
	*instance = (struct instance){ 0 };
}
