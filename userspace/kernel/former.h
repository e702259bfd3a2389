/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The pins that another release has left beside this one's. Nothing here knows what they hold: an
 * upgrade builds the policy from the disk, swaps the programs, and unlinks them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

bool former_is_pinned(void);

/* Whether one of them is the map with this id. A program that uses one is ours to replace. */
bool former_has_map(uint32_t id);

/* Whether there are such pins, and none of this release. */
bool former_is_alone(void);

/* Says what to run, and returns -1, if that is so. */
int former_refuse(struct error *error);

/* Whether anything but those pins still holds a program that uses them, and needs them to filter.
 */
bool former_is_attached(void);
#define FORMER_IS_ATTACHED \
	"an interface, perhaps in another network namespace, keeps the lists and bans of another release; run `bloomwall attach` on it"

/* For a change that has been made: says that, and returns -1, if it is so. */
int former_check_replaced(struct error *error);

int former_remove(struct error *error);
