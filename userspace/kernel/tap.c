// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/tap.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "base/error.h"

#define LEASE_TICKS 2

/* False if the lease is no longer the one that @tap knows. */
static bool extend_lease(struct tap *tap)
{
	const uint32_t extended = bw_lease_tick(bw_now()) + LEASE_TICKS;

	if (!__sync_bool_compare_and_swap(&tap->instance->state->watcher_lease[tap->place],
					  tap->lease, extended))
		return false;
	tap->lease = extended;
	return true;
}

static int take_place(struct tap *tap, struct error *error)
{
	struct bw_state *state = tap->instance->state;

	for (uint32_t place = 0; place < BW_WATCHERS; place++) {
		tap->place = place;
		tap->lease = BW_ACQUIRE(state->watcher_lease[place]);
		if (tap->lease >= bw_lease_tick(bw_now()) || !extend_lease(tap))
			continue;
		BW_RELEASE(state->watcher_fates[place], 0);
		if (bpf_map_update_elem(tap->instance->samples_fd, &place, &tap->ring_fd, BPF_ANY))
			return error_fail(error, "cannot ask for samples: %m");
		BW_RELEASE(state->watcher_fates[place], tap->fates);
		return 0;
	}
	return error_fail(
		error,
		"%d `bloomwall monitor` or `top` commands are running already; end one first",
		BW_WATCHERS);
}

int tap_open(struct tap *tap, const struct instance *instance, uint8_t fates, struct error *error)
{
	*tap = (struct tap){ .instance = instance, .fates = fates };
	tap->ring_fd =
		bpf_map_create(BPF_MAP_TYPE_RINGBUF, "bloomwall_tap", 0, 0, BW_SAMPLES_BYTES, NULL);
	if (tap->ring_fd < 0)
		return error_fail(error, "cannot make a ring for the samples: %m");
	if (!take_place(tap, error))
		return 0;
	close(tap->ring_fd);
	return -1;
}

int tap_renew(struct tap *tap, struct error *error)
{
	if (!extend_lease(tap))
		return take_place(tap, error);
	BW_RELEASE(tap->instance->state->watcher_fates[tap->place], tap->fates);
	return 0;
}

void tap_close(struct tap *tap)
{
	struct bw_state *state = tap->instance->state;

	if (extend_lease(tap)) {
		BW_RELEASE(state->watcher_fates[tap->place], 0);
		bpf_map_delete_elem(tap->instance->samples_fd, &tap->place);
		BW_RELEASE(state->watcher_lease[tap->place], 0);
	}
	close(tap->ring_fd);
}
