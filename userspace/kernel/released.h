/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An instance of Bloomwall 0.1 that is still pinned, as it is just after an upgrade. */
#pragma once

#include "kernel/slot.h"

#define RELEASED_TAKEN_OVER UINT64_MAX

struct released_state {
	uint64_t sequence;
	uint32_t tier[3]; /* for each slot, the array-of-maps that holds it, or 0 */
	uint32_t unused[7];
	uint64_t taken_over; /* RELEASED_TAKEN_OVER once only its pins are left; else a time */
	uint64_t generations;
	uint64_t trial_until;
	uint64_t trial_netns;
	uint32_t trial_links[BW_TRIAL_LINKS];
};

/* All zero is closed. */
struct released {
	struct released_state *state;
	int state_fd;
	struct mapped lists;
	struct mapped live;
	struct mapped prior; /* the lists that the end of its trial brings back */
};

bool released_is_pinned(void);

/* Says what to run, and returns -1, if there is one. */
int released_refuse(void);

/* Of its state map, or 0. */
uint32_t released_id(void);

int released_open(struct released *old);

/* Its programs stay in force wherever they are still attached, unless @pass_all. */
int released_remove(struct released *old, bool pass_all);

void released_close(struct released *old);
#define AUTO_RELEASED __attribute__((cleanup(released_close)))
