/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From the main program array to the maps of the policy in force. */
#pragma once

#include <linux/bpf.h>

#include "filter/state.h"

/* The kernel wants every byte that a command does not use to be zero: start from this. */
extern const union bpf_attr bw_zero_attr;

/* bpf(2), so that the library links nothing but libc. Like the rest, it returns a negative errno.
 */
int bw_bpf(enum bpf_cmd command, union bpf_attr *attr);
int bw_bpf_info(int fd, void *info, __u32 size);

/* Returns a descriptor, or -ENODATA if the policy has no such map. */
int bw_published_open_named(int array, const char *name);

static inline int bw_published_open(int array, enum bw_slot slot)
{
	return bw_published_open_named(array, bw_slot_name(slot));
}
