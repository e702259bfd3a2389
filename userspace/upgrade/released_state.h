/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Making the first generation from the state directory of Bloomwall 0.1 or 0.2. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

bool released_state_exists(void);

/* Whether the release that is running has lists, or an allowlist, that its directory lacks. */
bool released_lacks_lists(void);
bool released_lacks_allowlist(void);

/*
 * Needs the instance's lock for writing. @is_running tells an upgrade from a boot. The old files go
 * once the generation is on the disk. The feeds' copies and the bans need no converting.
 * Returns false if a list that was given by hand has nothing in it, as an approximate one may.
 */
bool released_state_convert(bool is_running, struct error *error);
