// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/published.h"

#define PROGRAM_MAPS_MAX 16
/* How often the program may be replaced between finding it and opening it. */
#define TRIES 100

const union bpf_attr bw_zero_attr;

int bw_bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	const long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	return result < 0 ? -errno : (int)result;
}

int bw_bpf_info(int fd, void *info, __u32 size)
{
	union bpf_attr attr = bw_zero_attr;

	attr.info.bpf_fd = fd;
	attr.info.info_len = size;
	attr.info.info = (uintptr_t)info;
	return bw_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
}

static int open_by_id(enum bpf_cmd command, __u32 id)
{
	union bpf_attr attr = bw_zero_attr;

	attr.start_id = id;
	return bw_bpf(command, &attr);
}

static int open_program(int array)
{
	const __u32 hook = BW_HOOK_MAIN;
	int program = -ENOENT;

	for (int try = 0; program == -ENOENT && try < TRIES; try++) {
		union bpf_attr attr = bw_zero_attr;
		__u32 id = 0;
		int err;

		attr.map_fd = array;
		attr.key = (uintptr_t)&hook;
		attr.value = (uintptr_t)&id;
		err = bw_bpf(BPF_MAP_LOOKUP_ELEM, &attr);
		if (err)
			return err == -ENOENT ? -ENODATA : err;
		program = open_by_id(BPF_PROG_GET_FD_BY_ID, id);
	}
	return program;
}

static int open_if_named(__u32 id, const char *name)
{
	const int fd = open_by_id(BPF_MAP_GET_FD_BY_ID, id);
	struct bpf_map_info info = { 0 };
	int err;

	if (fd < 0)
		return fd;
	err = bw_bpf_info(fd, &info, sizeof(info));
	if (!err && !strcmp(info.name, name))
		return fd;
	close(fd);
	return err ?: -ENODATA;
}

int bw_published_open_named(int array, const char *name)
{
	__u32 ids[PROGRAM_MAPS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_map_ids = PROGRAM_MAPS_MAX, .map_ids = (uintptr_t)ids };
	const int program = open_program(array);
	int found;

	if (program < 0)
		return program;
	found = bw_bpf_info(program, &info, sizeof(info)) ?: -ENODATA;
	for (int i = 0; found == -ENODATA && i < PROGRAM_MAPS_MAX && ids[i]; i++)
		found = open_if_named(ids[i], name);
	close(program);
	return found;
}
