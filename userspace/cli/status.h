/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two forms of `status`. */
#pragma once

#include "control/snapshot.h"

void status_text(const struct snapshot *snapshot);
void status_json(const struct snapshot *snapshot);

/* "drop", "inbound", "count-only" or "count-only inbound". */
const char *list_mode_name(uint32_t mode);
