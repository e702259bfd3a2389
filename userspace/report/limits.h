/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the commands show the limits. */
#pragma once

#include "kernel/limiter.h"
#include "policy/snapshot.h"

/* Prints nothing if there are none. */
void limits_text(const struct snapshot *snapshot);

/* The member "limits" of an object that the caller has opened. */
void limits_json(const struct snapshot *snapshot);

/* As list_mode_name(). */
const char *limit_mode_name(const struct limit *limit);

/* How many bans of limit @index are in force. */
size_t limit_ban_count(const struct limiter *limiter, uint32_t index);
