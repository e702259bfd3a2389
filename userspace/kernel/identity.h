/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a program in the kernel is to this instance. */
#pragma once

#include <linux/bpf.h>

#include "kernel/instance.h"

struct program_identity {
	char name[BPF_OBJ_NAME_LEN]; /* empty if the program is gone */
	bool is_bloomwall;	     /* of any instance or release */
	bool ours;		     /* it uses one of this instance's maps */
	bool orphaned; /* the pins of its program array are gone, so it follows no change */
	/* As in struct bw_constants. Both are 0 unless it is a policy's program of this release. */
	uint64_t sequence;
	enum bw_hook hook;
};

/* @instance may be closed. Returns 0, or -1 with errno set. */
int program_identify(const struct instance *instance, uint32_t id, struct program_identity *found);

/* A bit for each hook that still has a superseded program, in any namespace. All if unknown. */
uint32_t programs_superseded(const struct instance *instance);
