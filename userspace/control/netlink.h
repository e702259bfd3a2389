/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Dumps from the kernel's routing netlink. */
#pragma once

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

/* Calls @each for every message of a dump, such as RTM_GETLINK with a struct ifinfomsg. */
int netlink_dump(uint16_t type, size_t header_bytes, mnl_cb_t each, void *context);
