/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A tap is a ring into which the programs write samples of packets for one watcher. An instance has
 * BW_WATCHERS places for taps. A watcher holds its place by a lease, which it must keep renewing,
 * so one that is killed or stopped costs the packets nothing and blocks nobody.
 */
#pragma once

#include "base/error.h"
#include "kernel/instance.h"

struct tap {
	const struct instance *instance;
	int ring_fd;
	uint32_t place;
	uint32_t lease; /* as this watcher last wrote it */
	uint8_t fates;	/* enum bw_fate */
};

int tap_open(struct tap *tap, const struct instance *instance, uint8_t fates, struct error *error);

/* Call this at least once a second. It finds a new place if another watcher has taken the old. */
int tap_renew(struct tap *tap, struct error *error);

void tap_close(struct tap *tap);
