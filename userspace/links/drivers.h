/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What real drivers ask of native XDP. Several refuse it without saying why. */
#pragma once

#include <stdbool.h>

#include "links/ethtool.h"

/*
 * The settings that stand in the way of native mode, each with the command that changes it; NULL if
 * none is known. The caller frees it.
 */
char *driver_obstacles(const struct driver *driver, const char *interface, uint32_t mtu);

/* Whether it is known to take the link down as the first program comes and the last one goes. */
bool driver_resets_link(const struct driver *driver);

/* Whether it is known to keep the link up as one program takes another's place. */
bool driver_swaps_in_place(const struct driver *driver);

/* Whether it accepts @mtu while it runs a program, and then loses large packets. */
bool driver_loses_packets(const struct driver *driver, uint32_t mtu);
