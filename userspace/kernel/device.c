// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/device.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "uapi/bloomwall.h"

static int device_open(void)
{
	return open(BLOOMWALL_DEVICE, O_RDONLY | O_CLOEXEC);
}

/* All zero if there is no device. */
static struct bloomwall_info info_of(int device)
{
	struct bloomwall_info info = { 0 };

	return device < 0 || ioctl(device, BLOOMWALL_IOC_INFO, &info) ?
		       (struct bloomwall_info){ 0 } :
		       info;
}

/* The instance's id if @device serves it, else 0. */
static __u32 bound_instance(int device, int state_fd)
{
	const __u32 bound = info_of(device).instance;
	struct bpf_map_info state = { 0 };
	__u32 size = sizeof(state);

	return bound && !bpf_obj_get_info_by_fd(state_fd, &state, &size) && bound == state.id ?
		       bound :
		       0;
}

/* A module may not take a map by its descriptor, so a program that never runs carries them. */
static int load_carrier(const struct instance *instance)
{
	static const struct bpf_insn pass[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = XDP_PASS },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	const int program = bpf_prog_load(BPF_PROG_TYPE_XDP, "bloomwall_bind", "Dual BSD/GPL", pass,
					  ARRAY_SIZE(pass), NULL);
	int err;

	if (program < 0)
		return program;
	err = bpf_prog_bind_map(program, instance->state_fd, NULL);
	if (!err)
		err = bpf_prog_bind_map(program, instance->main_fd, NULL);
	if (err)
		close_indirect(&program);
	return err ?: program;
}

static int offer_maps(int device, const struct instance *instance, __u32 flags)
{
	AUTO_CLOSE const int program = load_carrier(instance);
	const struct bloomwall_bind bind = { .program = program, .flags = flags };

	if (program < 0)
		return program;
	return ioctl(device, BLOOMWALL_IOC_BIND, &bind) ? -errno : 0;
}

int device_pin(const struct instance *instance, struct error *error)
{
	AUTO_FREE char *path = instance_pin(BW_PIN_DEVICE);
	AUTO_CLOSE int program = -1;

	if (!access(path, F_OK))
		return 0;
	program = load_carrier(instance);
	errno = program < 0 ? -program : -bpf_obj_pin(program, path);
	return errno ? error_fail(error, "cannot pin %s: %m", path) : 0;
}

int device_bind(const struct instance *instance, bool take_over, struct error *error)
{
	AUTO_CLOSE int device = device_open();
	int err = device < 0 ?
			  -errno :
			  offer_maps(device, instance, take_over ? BLOOMWALL_BIND_TAKE_OVER : 0);

	if (!err || err == -ENOENT || err == -ENODEV || err == -ENXIO)
		return 0;
	if (!take_over && (err == -EBUSY || err == -EPERM || err == -EACCES))
		return 0;
	errno = -err;
	if (err == -EINVAL || err == -ENOTTY)
		return error_fail(error, DEVICE_IS_FOREIGN);
	return error_fail(error,
			  "cannot bind " BLOOMWALL_DEVICE ": %m; run `bloomwall bind` as root");
}

int device_unbind(int state_fd, struct error *error)
{
	AUTO_CLOSE int device = device_open();
	const __u32 instance = bound_instance(device, state_fd);

	if (instance && ioctl(device, BLOOMWALL_IOC_UNBIND, &instance) && errno != ENOENT)
		return error_fail(error,
				  "cannot unbind " BLOOMWALL_DEVICE ": %m; run this as root");
	return 0;
}

bool device_is_bound(int state_fd)
{
	AUTO_CLOSE int device = device_open();

	return bound_instance(device, state_fd);
}

bool device_is_foreign(void)
{
	AUTO_CLOSE int device = device_open();
	const __u32 layout = info_of(device).layout;

	return layout && layout != BW_IMAGE_VERSION;
}
