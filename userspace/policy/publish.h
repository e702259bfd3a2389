/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The last step of a change: everything between a finished image and the kernel. */
#pragma once

#include "policy/change.h"

/* The instance is locked for writing. On failure, the lists and attachments are as they were. */
int change_publish(struct change *change);
