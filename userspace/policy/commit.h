/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The last step of a change: record its generation, publish it, and move the pointer. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

/* The instance is locked for writing. On failure, the policy and attachments are as they were. */
int change_commit(struct change *change, struct error *error);
