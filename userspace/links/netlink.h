/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Dumps from the kernel's routing netlink. */
#pragma once

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <stdbool.h>

#include "base/error.h"

typedef void netlink_reader(const struct nlmsghdr *message, void *context);

/*
 * Calls @each for every message of a dump, such as RTM_GETLINK with a struct ifinfomsg. A change
 * during a dump can hide objects that did not change, so it is then repeated: @each may see an
 * object more than once.
 */
int netlink_dump(uint16_t type, size_t header_bytes, netlink_reader *each, void *context,
		 struct error *error);

/* The same, of what @header selects. */
int netlink_dump_matching(uint16_t type, const void *header, size_t header_bytes,
			  netlink_reader *each, void *context, struct error *error);

struct netlink_question {
	int bus; /* NETLINK_ROUTE is 0 */
	uint16_t type;
	const void *header;
	size_t header_bytes;
	size_t most; /* messages to read, or 0 for all */
	netlink_reader *each;
	void *context;
	bool optional; /* a kernel that was built without such objects just has none */
};

/* The same, in general. Returns 1 if there are more than @question->most. */
int netlink_ask(const struct netlink_question *question, struct error *error);

/* The payload of an attribute that follows a header of @header_bytes, or NULL. */
const void *netlink_attribute(const struct nlmsghdr *message, size_t header_bytes, uint16_t type);
