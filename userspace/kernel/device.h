/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which instance /dev/bloomwall serves. The functions that fail say why. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "kernel/instance.h"

/*
 * Binds the instance, or wakes the device's pollers if it is bound already.
 * Does nothing if there is no device. Without @take_over it also does nothing if the device serves
 * another instance, or if this process may not bind.
 */
int device_bind(const struct instance *instance, bool take_over, struct error *error);

/* Leaves BW_PIN_DEVICE, through which a module that is loaded later binds the instance. */
int device_pin(const struct instance *instance, struct error *error);

/* Does nothing unless the device serves this instance. */
int device_unbind(int state_fd, struct error *error);

bool device_is_bound(int state_fd);

/* Whether a module of another release is loaded, which cannot follow this one's changes. */
bool device_is_foreign(void);
#define DEVICE_IS_FOREIGN \
	"the kernel module is of another release; reload it: rmmod bloomwall && modprobe bloomwall"
