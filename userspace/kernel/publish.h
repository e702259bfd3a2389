/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting a policy in force. All of it needs the instance's lock for writing. */
#pragma once

#include "base/error.h"
#include "kernel/slot.h"

/* slot_publish() for all slots at once. */
int slots_publish(const struct instance *instance, const struct slots *slots, struct error *error);

/* Whether a publisher was killed halfway. instance_open() mends that for any writer. */
static inline bool publish_is_unfinished(const struct instance *instance)
{
	return instance->state->sequence & 1;
}

/* The even sequence that the next publish ends with. None that was begun before has had it. */
static inline uint64_t publish_next_sequence(const struct instance *instance)
{
	return instance->state->sequence + (publish_is_unfinished(instance) ? 3 : 2);
}

/* Gives every hook a new program, of the policy that the main one has. */
int publish_again(const struct instance *instance, struct error *error);

/* Leaves every hook without a program. Unlike an empty policy, this needs no memory. */
int publish_nothing(const struct instance *instance, struct error *error);

/* Returns the descriptor of the program in force for @hook, or -1. It follows every publish. */
int published_program(const struct instance *instance, enum bw_hook hook, struct error *error);

/* The hook for native XDP on the bond of this index. It is the main one if all others are taken. */
enum bw_hook publish_hook_of_bond(const struct instance *instance, uint32_t bond);
