/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --prefix6 and --ports: making a ban wider in its source, or narrower in its ports. */
#pragma once

#include "bans/ban.h"
#include "lists/list.h"

/* All zero changes nothing. */
struct ban_reach {
	unsigned int prefix6;
	struct list_options ports;
};

/* Whether @ban is of an IPv6 host, and has now become that of its prefix. */
bool ban_reach_widen(const struct ban_reach *reach, struct ban *ban);

/* Appends @ban to @bans once for each range of ports that leaves something of it. */
void ban_reach_limit(const struct ban_reach *reach, const struct ban *ban, struct vec *bans);
