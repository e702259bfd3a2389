/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Dumps from the kernel's routing netlink. */
#pragma once

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

typedef void netlink_reader(const struct nlmsghdr *message, void *context);

/*
 * Calls @each for every message of a dump, such as RTM_GETLINK with a struct ifinfomsg. A change
 * during a dump can hide objects that did not change, so it is then repeated: @each may see an
 * object more than once.
 */
int netlink_dump(uint16_t type, size_t header_bytes, netlink_reader *each, void *context);

/* The same, of what @header selects. */
int netlink_dump_matching(uint16_t type, const void *header, size_t header_bytes,
			  netlink_reader *each, void *context);
