/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One instance of the filter: its pinned maps, and the lock that makes commands take turns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "counters.h"
#include "kernel/hooks.h"

enum instance_access {
	INSTANCE_READ, /* shares the lock with other readers */
	INSTANCE_WRITE,
	INSTANCE_CREATE,    /* writes, and pins the maps if they are not there */
	INSTANCE_TAKE_OVER, /* the same, and the only one that another release's pins do not stop */
};

/* All zero is closed. */
struct instance {
	struct bw_state *state;
	bool has_fds; /* each of those below is then open or negative */
	int directory;
	int state_fd;
	int counters_fd;
	int samples_fd;
	int main_fd; /* the three program arrays */
	int tc_fd;
	int single_fd;
};

/* $BLOOMWALL_PIN_DIR, or where iproute2 pins maps. */
const char *instance_pin_dir(void);

/* "DIRECTORY/@name", for a pin or for a file that the instance keeps on disk. Free the result. */
char *instance_pin(const char *name);
char *instance_file(const char *name);

#define INSTANCE_ABSENT 1

/*
 * Returns 0 with the lock held, INSTANCE_ABSENT with no cause set if there are no maps, or -1. A
 * writer first finishes the work of a publisher that was killed.
 */
int instance_try_open(struct instance *instance, enum instance_access access, struct error *error);

/* The same, but an absent instance is an error. */
int instance_open(struct instance *instance, enum instance_access access, struct error *error);
int instance_fail_absent(struct error *error);

/* Call this before waiting or printing at length. The maps stay open. */
void instance_unlock(const struct instance *instance);

/* The program array of @hook. */
int instance_array(const struct instance *instance, enum bw_hook hook);

/* Whether this map is pinned here, by this release or another. @instance may be closed. */
bool instance_has_map(const struct instance *instance, uint32_t id);

/* The inode of this process's network namespace. */
uint64_t instance_own_netns(void);

/* Removes the pins. */
int instance_remove(const struct instance *instance, struct error *error);

void instance_close(struct instance *instance);
#define AUTO_INSTANCE __attribute__((cleanup(instance_close)))
