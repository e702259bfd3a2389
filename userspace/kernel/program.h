/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creating an instance's maps, and loading a policy's programs. */
#pragma once

#include <linux/bpf.h>

#include "base/error.h"
#include "kernel/slot.h"

/* All of our programs have names that start with this. */
#define PROGRAM_NAME "bloomwall"
#define PROGRAM_POLICY_NAME "bloomwall_run"

/* Creates and pins the maps that @pin_dir lacks. */
int program_pin_maps(const char *pin_dir, struct error *error);

/* Loads the program of the policy in @slots, for the next publish. Returns its descriptor or -1. */
int program_load(const struct instance *instance, const struct slots *slots, enum bw_hook hook,
		 struct error *error);

/* That program for the dispatcher of @interface, not yet loaded; NULL on failure. */
struct bpf_object *program_open_shared(const struct instance *instance, const struct slots *slots,
				       enum bw_hook hook, uint32_t interface, struct error *error);

/* Keeps libbpf's warnings off stderr, and forgets the last. */
void libbpf_capture(void);

/* The reason that the kernel gave libbpf since libbpf_capture(), or else that of @error. */
const char *libbpf_reason(int error);
