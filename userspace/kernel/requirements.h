/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What Bloomwall needs of the kernel, and what this one lacks. */
#pragma once

struct bpf_object;

/* Fails without BPF. Warns of a kernel older than we support, which may have backports. */
int kernel_check(void);

/* After @object did not load: says what the kernel lacks and returns -1, or returns 0. */
int kernel_explain_refusal(const struct bpf_object *object);
