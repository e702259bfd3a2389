/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting a policy in force. All of it needs the instance's lock for writing. */
#pragma once

#include "kernel/slot.h"

/* slot_publish() for all slots at once. */
int slots_publish(const struct instance *instance, const struct slots *slots);

/* Whether a publisher was killed halfway. instance_open() mends that for any writer. */
static inline bool publish_is_unfinished(const struct instance *instance)
{
	return instance->state->sequence & 1;
}

/* Gives every hook the policy that the main one has. */
int publish_again(const struct instance *instance);

/* Leaves every hook without a program. Unlike an empty policy, this needs no memory. */
int publish_nothing(const struct instance *instance);

/* Returns the descriptor of a stub to attach, or -1. Its hook follows every publish from now on. */
int publish_stub(const struct instance *instance, enum bw_hook hook);
