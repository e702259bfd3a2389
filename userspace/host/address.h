/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Addresses as the kernel's sockets and netlink give them. */
#pragma once

#include <arpa/inet.h>
#include <string.h>

#include "lists/addr.h"

static inline enum bw_family family_of(int af)
{
	return af == AF_INET ? BW_IPV4 : BW_IPV6;
}

/* @bytes are a struct in_addr or a struct in6_addr. */
static inline struct bw_addr addr_of(int af, const void *bytes)
{
	struct bw_addr addr = { { 0 } };

	memcpy(&addr, bytes, family_bits(family_of(af)) / 8);
	for (size_t i = 0; i < sizeof(addr.word) / sizeof(*addr.word); i++)
		addr.word[i] = ntohl(addr.word[i]);
	return addr;
}

/* The query for that address alone. */
static inline struct bw_flow flow_from(int af, const void *bytes)
{
	struct bw_flow flow = { .src = addr_of(af, bytes), .family = family_of(af) };

	bw_flow_unmap(&flow);
	return flow;
}
