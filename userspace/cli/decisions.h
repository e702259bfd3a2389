/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Following the stream of a CrowdSec bouncer. It names each decision only once, so they are
 * remembered here, and put in force again whenever the filter comes back after an unload.
 */
#pragma once

#include "bans/ban_stream.h"
#include "cli/live_change.h"

/*
 * Applies @input until it ends. With @is_new, the bouncer has just started and sends all that
 * CrowdSec holds, so the owner's other bans end at the first pause after a line.
 */
int decisions_follow(struct live_change *change, struct ban_stream *input, bool is_new);
