/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A window shows one mapping at a time. An address at which it ever showed something stays
 * readable until it is freed, as zeros if nothing else, so a thread that is overtaken by a remap
 * reads nonsense and never faults. Lookups are safe on nonsense.
 */
#pragma once

#include <sys/types.h>

#include "filter/view.h"

#define BW_WINDOW_ORDERS 40

struct bw_window {
	struct bw_view view;
	__u32 map_id;		       /* what it shows, for its owner to set; 0 when blank */
	void *range[BW_WINDOW_ORDERS]; /* range n is 2^n bytes, reserved on first use */
};

/* The window is blank after a failure. */
int bw_window_show(struct bw_window *window, int fd, off_t offset, size_t bytes);
void bw_window_blank(struct bw_window *window);
void bw_window_free(struct bw_window *window);
