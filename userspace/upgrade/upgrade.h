/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Taking over from another release, around a command that changes the policy. The interfaces keep
 * their old programs until the end, so a failure or a kill leaves no gap, and the next call goes
 * on. Both take the instance's lock themselves, and do nothing unless there is something to do.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* 0.1 and 0.2 did not keep these on disk if a filter file, --approximate or --allow gave them. */
enum policy_part {
	PART_LISTS = 1 << 0,
	PART_ALLOWLIST = 1 << 1,
};

/*
 * Converts its state directory, and publishes the confirmed generation and the bans on new pins.
 * Both refuse if a part is only in the old maps, unless it is among those that the command @gives.
 */
int upgrade_begin(unsigned int gives, struct error *error);

/* Replaces its program on each interface, and unlinks its pins. Sets @changed if it did either. */
int upgrade_finish(unsigned int gives, bool *changed, struct error *error);
