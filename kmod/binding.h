/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one instance that the device serves. */
#pragma once

#include <linux/poll.h>

#include "maps.h"
#include "keys/answer.h"

int bw_binding_init(void);
void bw_binding_exit(void);

/* Binds the instance that is pinned in @directory, if there is one and the device is free. */
void bw_bind_pinned(const char *directory);

int bw_bind(const struct bloomwall_bind __user *user);
int bw_unbind(const u32 __user *user);

/*
 * Begins an RCU section, with which the instance that it returns and its @slots end. The instance
 * is NULL if none is bound. It may sleep first.
 */
const struct bw_maps *bw_bound_begin(struct bw_slots *slots) __acquires(RCU);

/* Returns 0, or -ENODATA if all @slots are empty. */
int bw_slots_filter(const struct bw_slots *slots, struct bw_filter *filter);

/* The page of BLOOMWALL_REGION_BINDING, from vmalloc_user(). */
void *bw_binding_page(void);

/* Differs after each reload and each change of the binding. */
u64 bw_binding_stamp(void);

/* Has @file woken when the stamp changes. */
void bw_binding_poll_wait(struct file *file, poll_table *table);
