/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Warning that a verdict drops no packet. */
#pragma once

#include "kernel/instance.h"

/*
 * Returns whether an interface of this network namespace runs @instance, and says so if none does.
 */
bool warn_if_unattached(const struct instance *instance);
