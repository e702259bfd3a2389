// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/released.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "client/published.h"

#define TIERS 9

/* The tiers come under their numbers. The state goes last, as it stands for all. */
static const char *const pins[] = { "prior", "256k", "2m",  "4m",    "8m",   "16m",
				    "32m",   "64m",  "any", "count", "ring", "state" };

static char *pin_path(size_t pin)
{
	return must_printf("%s/bloomwall1_%s", instance_pin_dir(), pins[pin]);
}

static int pin_open(size_t pin)
{
	AUTO_FREE char *path = pin_path(pin);

	return bpf_obj_get(path);
}

#define PIN_PRIOR 0
#define PIN_STATE (ARRAY_SIZE(pins) - 1)

bool released_is_pinned(void)
{
	AUTO_FREE char *path = pin_path(PIN_STATE);

	return !access(path, F_OK);
}

int released_refuse(void)
{
	if (!released_is_pinned())
		return 0;
	return fail(
		"the filter in %s is still that of Bloomwall 0.1; `bloomwall service start` or `bloomwall attach IFACE` takes it over with no gap",
		instance_pin_dir());
}

uint32_t released_id(void)
{
	AUTO_CLOSE const int fd = pin_open(PIN_STATE);
	struct bpf_map_info info = { 0 };

	return fd < 0 || bw_bpf_info(fd, &info, sizeof(info)) ? 0 : info.id;
}

/* A pin may be missing since a take-over was killed as it removed them. */
static int take_map(int fd, struct mapped *map)
{
	if (fd >= 0)
		return mapped_from_fd(map, fd);
	return errno == ENOENT ? 0 : fail("cannot open the maps of Bloomwall 0.1: %m");
}

static int open_slot(const struct released *old, uint32_t slot, struct mapped *map)
{
	const uint32_t tier = old->state->tier[slot];
	AUTO_CLOSE int array = -1;
	uint32_t id;

	if (!tier || tier >= TIERS)
		return 0;
	array = pin_open(tier);
	return take_map(
		array < 0 || bpf_map_lookup_elem(array, &slot, &id) ? -1 : bpf_map_get_fd_by_id(id),
		map);
}

int released_open(struct released *old)
{
	const int fd = pin_open(PIN_STATE);
	void *state =
		fd < 0 ? MAP_FAILED :
			 mmap(NULL, sizeof(*old->state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (state == MAP_FAILED) {
		say("cannot open the state of Bloomwall 0.1: %m");
		close_indirect(&fd);
		return -1;
	}
	*old = (struct released){ .state = state, .state_fd = fd };
	if (open_slot(old, BW_SLOT_LISTS, &old->lists) || open_slot(old, BW_SLOT_LIVE, &old->live))
		return -1;
	return old->state->trial_until ? take_map(pin_open(PIN_PRIOR), &old->prior) : 0;
}

int released_remove(struct released *old, bool pass_all)
{
	if (pass_all)
		memset(old->state->tier, 0, sizeof(old->state->tier));
	BW_RELEASE(old->state->taken_over, RELEASED_TAKEN_OVER);
	BW_RELEASE(old->state->trial_until, 0);
	for (size_t pin = 0; pin < ARRAY_SIZE(pins); pin++) {
		AUTO_FREE char *path = pin_path(pin);

		if (unlink(path) && errno != ENOENT)
			return fail("cannot remove %s: %m", path);
	}
	return 0;
}

void released_close(struct released *old)
{
	mapped_close(&old->lists);
	mapped_close(&old->live);
	mapped_close(&old->prior);
	if (old->state) {
		munmap(old->state, sizeof(*old->state));
		close(old->state_fd);
	}
	*old = (struct released){ 0 };
}
