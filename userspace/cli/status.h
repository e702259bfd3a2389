/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The forms of `status`. */
#pragma once

#include "policy/snapshot.h"
#include "config/config.h"

void status_text(const struct snapshot *snapshot, const struct config *config);
void status_json(const struct snapshot *snapshot, const struct config *config);

/* Prints the rates every @interval nanoseconds: @count times, or with 0 until it is interrupted. */
int status_watch(uint64_t interval, uint64_t count, bool json);
