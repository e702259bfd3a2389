/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The map of bpf/requests.h. An instance gets it with its first list that is inbound or has
 * `exempt`. */
#pragma once

#include "base/error.h"
#include "kernel/slot.h"

bool requests_are_needed(const struct bw_view *image);

/* An empty table in plain memory, which the caller frees. */
struct bw_requests *requests_new(void);

/* Returns its descriptor, or -1. Creating it needs the lock for writing. */
int requests_open(struct error *error);

/* What it takes of the kernel's memory now. */
size_t requests_bytes(void);
