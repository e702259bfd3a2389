/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What Bloomwall needs of the kernel, and what this one lacks. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct bpf_object;

/* Whether this process may open programs and maps by their ids, which takes CAP_SYS_ADMIN. */
bool kernel_shows_programs(void);

/* Fails without BPF or that right. Warns of too old a kernel, which may have backports. */
int kernel_check(struct error *error);

/* After @object did not load: says what the kernel lacks and returns -1, or returns 0. */
int kernel_explain_refusal(const struct bpf_object *object, struct error *error);
