/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeping the live bans and allowances over a reboot. */
#pragma once

#include "kernel/instance.h"

/*
 * Writes them to disk. If the file there came from other maps than these, as it has after a reboot,
 * its bans are first put back in force. @instance is locked for writing, and may be unlocked on
 * return.
 */
int saved_bans_sync(const struct instance *instance);

/* @instance has taken over another's bans, so a file that was saved from that one is out of date.
 */
void saved_bans_inherit(const struct instance *instance, int old_state_fd);
