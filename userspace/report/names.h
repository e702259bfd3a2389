/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How several commands name and print the same things. */
#pragma once

#include "bans/ban.h"
#include "base/units.h"
#include "image/sizing.h"

/* "drop", "inbound", "count-only" or "count-only inbound". */
const char *list_mode_name(uint32_t mode);

/* "tcp", "icmp", or "ip-89" for one that has no name here. */
struct short_text protocol_format(uint8_t protocol);

/* One object, in an array. */
void ban_json(const struct ban *ban);

/* Members of an object that the caller has opened. */
void count_json_members(struct bw_count count);
void fill_json_members(struct fill fill);
