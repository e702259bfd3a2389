/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Taking over from another release, around a command that changes the policy. The interfaces keep
 * their old programs until the end, so a failure or a kill leaves no gap, and the next call goes
 * on. Both take the instance's lock themselves, and do nothing unless there is something to do.
 */
#pragma once

#include <stdbool.h>

/* Converts its state directory, and publishes the confirmed generation and the bans on new pins. */
int upgrade_begin(void);

/* Replaces its program on each interface, and unlinks its pins. Sets @changed if there were any. */
int upgrade_finish(bool *changed);
