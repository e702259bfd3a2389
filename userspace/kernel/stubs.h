/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which of an instance's stubs still exist, in any network namespace. */
#pragma once

#include "kernel/instance.h"

/* Stops publishing for those of @hooks, a bit for each enum bw_hook, that have no stub left. */
void stubs_retire_hooks(const struct instance *instance, uint32_t hooks);
