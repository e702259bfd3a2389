// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/publish.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <pthread.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernel/device.h"
#include "kernel/dispatcher.h"
#include "kernel/identity.h"
#include "kernel/limiter.h"
#include "kernel/program.h"

/* `ip link` can attach either of these at any time. */
#define HOOKS_ALWAYS (1U << BW_HOOK_MAIN | 1U << BW_HOOK_SINGLE)

struct programs {
	int fd[BW_HOOKS]; /* 0: none */
};

static void programs_close(struct programs *programs)
{
	for (enum bw_hook hook = 0; hook < BW_HOOKS; hook++)
		if (programs->fd[hook])
			close_indirect(&programs->fd[hook]);
}

struct load {
	const struct instance *instance;
	const struct slots *slots;
	enum bw_hook hook;
	int *fd;
	pthread_t thread;
};

static void *load_in_silence(void *context)
{
	const struct load *load = context;
	struct error unheard = { 0 };

	*load->fd = program_load(load->instance, load->slots, load->hook, &unheard);
	return NULL;
}

/*
 * The verifier takes most of the time of a small reload, so each hook but the first gets a thread.
 * What a thread has not loaded is tried again here, where a failure can be told.
 */
static int programs_load(struct programs *programs, const struct instance *instance,
			 const struct slots *slots, uint32_t hooks, struct error *error)
{
	uint32_t threaded = hooks & (hooks - 1);
	struct load loads[BW_HOOKS];
	bool failed = false;

	for (enum bw_hook hook = 0; hook < BW_HOOKS; hook++) {
		loads[hook] = (struct load){ instance, slots, hook, &programs->fd[hook], 0 };
		if (threaded & 1U << hook &&
		    pthread_create(&loads[hook].thread, NULL, load_in_silence, &loads[hook]))
			threaded ^= 1U << hook;
	}
	for (enum bw_hook hook = 0; hook < BW_HOOKS; hook++) {
		if (threaded & 1U << hook)
			pthread_join(loads[hook].thread, NULL);
		if (!failed && hooks & 1U << hook && programs->fd[hook] <= 0)
			programs->fd[hook] = program_load(instance, slots, hook, error);
		failed |= programs->fd[hook] < 0;
	}
	return failed ? -1 : 0;
}

/* The main hook comes last, so until its update the old policy is the one that is loaded. */
static int programs_swap(const struct programs *programs, const struct instance *instance,
			 struct error *error)
{
	for (uint32_t hook = BW_HOOKS; hook--;)
		if (programs->fd[hook] && bpf_map_update_elem(instance_array(instance, hook), &hook,
							      &programs->fd[hook], 0))
			return error_fail(
				error,
				"cannot swap in the new filter: %m; the old one is still in force");
	return 0;
}

/* Leaves the sequence odd if it fails after some hook may have changed. */
static int publish(const struct instance *instance, const struct slots *slots, struct error *error)
{
	struct programs programs __attribute__((cleanup(programs_close))) = { 0 };
	struct bw_state *state = instance->state;
	const uint64_t odd = publish_next_sequence(instance) - 1;

	if (dispatchers_check(instance, error) ||
	    programs_load(&programs, instance, slots, state->hooks | HOOKS_ALWAYS, error))
		return -1;
	__atomic_store_n(&state->sequence, odd, __ATOMIC_SEQ_CST);
	if (dispatchers_follow(instance, slots, error) || programs_swap(&programs, instance, error))
		return -1;
	state->unloaded = false;
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		__atomic_store_n(&state->map_id[slot], slots->map[slot].id, __ATOMIC_SEQ_CST);
	__atomic_store_n(&state->sequence, odd + 1, __ATOMIC_SEQ_CST);
	/* The swap stands even if the device refuses, which it says itself. */
	device_bind(instance, false, error);
	return 0;
}

int publish_again(const struct instance *instance, struct error *error)
{
	AUTO_SLOTS struct slots slots = { 0 };

	return slots_open(instance, &slots, error) ?: publish(instance, &slots, error);
}

/*
 * Just after a publish, every interface still runs an older program. A hook with no older program
 * left is therefore attached nowhere, and later publishes need not load a program for it.
 */
static void retire_unused_hooks(const struct instance *instance)
{
	uint32_t unused = instance->state->hooks & ~HOOKS_ALWAYS;

	if (unused)
		unused &= ~programs_superseded(instance);
	for (uint32_t hook = 0; hook < BW_HOOKS; hook++)
		if (unused & 1U << hook &&
		    !bpf_map_delete_elem(instance_array(instance, hook), &hook))
			instance->state->hooks &= ~(1U << hook);
}

int slots_publish(const struct instance *instance, const struct slots *slots, struct error *error)
{
	AUTO_MAPPED struct mapped limiter = { 0 };
	struct slots next = *slots;

	if (limiter_open_for(instance, &slots->filter.slot[BW_SLOT_LISTS], &limiter, error))
		return -1;
	next.limiter = limiter;
	if (!publish(instance, &next, error)) {
		retire_unused_hooks(instance);
		return 0;
	}
	if (publish_is_unfinished(instance))
		publish_again(instance, error);
	return -1;
}

int slot_publish(const struct instance *instance, enum bw_slot slot, const struct mapped *map,
		 struct error *error)
{
	AUTO_SLOTS struct slots current = { 0 };
	struct slots next;

	if (slots_open(instance, &current, error))
		return -1;
	next = current;
	next.map[slot] = *map;
	next.filter.slot[slot] = mapped_view(map);
	return slots_publish(instance, &next, error);
}

int publish_nothing(const struct instance *instance, struct error *error)
{
	struct bw_state *state = instance->state;
	const uint64_t odd = publish_next_sequence(instance) - 1;

	if (dispatchers_check(instance, error))
		return -1;
	__atomic_store_n(&state->sequence, odd, __ATOMIC_SEQ_CST);
	for (uint32_t hook = BW_HOOKS; hook--;)
		if (bpf_map_delete_elem(instance_array(instance, hook), &hook) && errno != ENOENT)
			return error_fail(error, "cannot take the filter out: %m");
	state->unloaded = true;
	memset(state->map_id, 0, sizeof(state->map_id));
	__atomic_store_n(&state->sequence, odd + 1, __ATOMIC_SEQ_CST);
	return 0;
}

int published_program(const struct instance *instance, enum bw_hook hook, struct error *error)
{
	const int array = instance_array(instance, hook);
	uint32_t key = hook, id = 0;
	int program;

	instance->state->hooks |= 1U << hook;
	if (bpf_map_lookup_elem(array, &key, &id)) {
		if (publish_again(instance, error))
			return -1;
		bpf_map_lookup_elem(array, &key, &id);
	}
	program = bpf_prog_get_fd_by_id(id);
	return program < 0 ? error_fail(error, "cannot open the filter's program: %m") : program;
}

enum bw_hook publish_hook_of_bond(const struct instance *instance, uint32_t bond)
{
	struct bw_state *state = instance->state;
	enum bw_hook vacant = BW_HOOK_MAIN;

	for (enum bw_hook hook = BW_HOOK_FIRST_BOND; hook < BW_HOOKS; hook++) {
		if (state->bonds[hook - BW_HOOK_FIRST_BOND] == bond)
			return hook;
		if (!(state->hooks & 1U << hook))
			vacant = hook;
	}
	if (hook_is_bond(vacant))
		state->bonds[vacant - BW_HOOK_FIRST_BOND] = bond;
	return vacant;
}
