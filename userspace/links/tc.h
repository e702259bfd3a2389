/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * BPF programs on an interface's tc hooks: tcx where the kernel has it, else a clsact qdisc. The
 * interface itself holds the program, so nothing is pinned. Other programs and qdiscs stay.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"

enum tc_side {
	TC_INGRESS,
	TC_EGRESS,
	TC_SIDES,
};

struct tc_hook {
	uint32_t index; /* of the interface */
	enum tc_side side;
};

struct tc_program {
	struct tc_hook hook;
	uint32_t id;	 /* 0 for a filter that is no BPF program */
	uint32_t handle; /* with @priority: its filter under clsact. 0 under tcx. */
	uint16_t priority;
	bool stays_first; /* it has the first priority, and shares that with no program of ours */
};

/*
 * Appends a struct tc_program for each program and filter on the interfaces in @indexes, of
 * uint32_t. Those of one hook come in the order in which they run.
 */
int tc_read(const struct vec *indexes, struct vec *programs, struct error *error);

/* These return 0 or an errno, which tc_reason() explains. A new program runs before the others. */
int tc_attach(struct tc_hook hook, int program, struct tc_program *attached, struct error *error);
/* With no gap, and in the same place. */
int tc_replace(const struct tc_program *old, int program);
int tc_detach(const struct tc_program *attached, struct error *error);

const char *tc_reason(int error);
