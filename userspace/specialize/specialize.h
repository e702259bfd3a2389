/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Rewrites a linked BPF program for the constants of one policy. The verifier would delete the
 * branches that they rule out, but not the loads and sums that led up to those, which are a third
 * of what a packet runs. The result gives the same answers, and is verified like any program.
 */
#pragma once

#include "specialize/function.h"

/* A program as BPF_PROG_LOAD takes it. */
struct linked {
	struct vec code;      /* struct bpf_insn, of -mcpu=v3 */
	struct vec functions; /* struct bpf_func_info, in the order of the code */
};

void specialize(struct linked *program, const struct frozen_map *constants);
