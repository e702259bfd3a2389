/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --dry-run: how each list and the allowlist would differ from those in force. */
#pragma once

#include "policy/change.h"

void differences_show(struct change *change);
