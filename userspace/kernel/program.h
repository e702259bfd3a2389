/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loading the stubs and a policy's programs, and telling them from other people's. */
#pragma once

#include <linux/bpf.h>

#include "kernel/slot.h"

/* All of our programs have names that start with this. */
#define PROGRAM_NAME "bloomwall"
#define PROGRAM_POLICY_NAME "bloomwall_run"

/* Creates and pins the maps that @pin_dir lacks. */
int program_pin_maps(const char *pin_dir);

const char *program_stub_name(enum bw_hook hook);

/* Returns the descriptor of a new stub, or -1. It passes everything while @hook has no program. */
int program_load_stub(enum bw_hook hook);

/* The program of the policy in @slots, not yet loaded; NULL on failure. */
struct bpf_object *program_open(const struct instance *instance, const struct slots *slots,
				enum bw_hook hook);
void program_close(struct bpf_object *object, const struct instance *instance);

/* The same, loaded. Returns its descriptor or -1. */
int program_load(const struct instance *instance, const struct slots *slots, enum bw_hook hook);

struct program_identity {
	char name[BPF_OBJ_NAME_LEN]; /* empty if the program is gone */
	bool ours;		     /* it filters with this instance's policy */
};

/* @instance may be closed. Returns 0, or -1 with errno set. */
int program_identify(const struct instance *instance, uint32_t id, struct program_identity *found);

/* Keeps libbpf's warnings off stderr, and forgets the last. */
void libbpf_capture(void);

/* The reason that the kernel gave libbpf since libbpf_capture(), or else that of @error. */
const char *libbpf_reason(int error);
