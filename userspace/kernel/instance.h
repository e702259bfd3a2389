/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One instance of the filter: its pinned maps, and the lock that makes commands take turns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "counters.h"

enum instance_access {
	INSTANCE_READ, /* shares the lock with other readers */
	INSTANCE_WRITE,
	INSTANCE_CREATE, /* writes, and pins the maps if they are not there */
};

/* All zero is closed. */
struct instance {
	struct bw_state *state;
	bool has_fds; /* each of those below is then open or negative */
	int directory;
	int state_fd;
	int counters_fd;
	int samples_fd;
	int tier_fd[BW_TIERS];
};

/* $BLOOMWALL_PIN_DIR, or where iproute2 pins maps. */
const char *instance_pin_dir(void);

/* "DIRECTORY/@name", for a pin or for a file that the instance keeps on disk. Free the result. */
char *instance_pin(const char *name);
char *instance_file(const char *name);

#define INSTANCE_ABSENT 1

/* Returns 0 with the lock held, INSTANCE_ABSENT in silence if there are no maps, or -1. */
int instance_try_open(struct instance *instance, enum instance_access access);

/* The same, but an absent instance is an error. */
int instance_open(struct instance *instance, enum instance_access access);
int instance_say_absent(void);

/* Call this before waiting or printing at length. The maps stay open. */
void instance_unlock(const struct instance *instance);

/* Removes the pins. */
int instance_remove(const struct instance *instance);

void instance_close(struct instance *instance);
#define AUTO_INSTANCE __attribute__((cleanup(instance_close)))
