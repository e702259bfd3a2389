/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the kernel knows of this host's place in the network. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "lists/entry.h"

/* Each address comes as the @af and the bytes that netlink gave, perhaps several times. */
typedef void address_reader(void *context, int af, const void *bytes, const char *reason);

#define OWN_ADDRESS "this host's address"
#define BROADCAST_ADDRESS "a broadcast address"
#define NEXT_HOP "a next hop"

/* The host's addresses, and the peers of its point-to-point links. */
int network_addresses(address_reader *each, void *context, struct error *error);

/* The broadcast addresses of the host's IPv4 subnets. */
int network_broadcasts(address_reader *each, void *context, struct error *error);

#define ROUTES_LEFT_OUT 1

/*
 * The next hops. Without @all, this reads the next-hop objects and the first routes of each family,
 * and returns ROUTES_LEFT_OUT if there are more.
 */
int network_next_hops(bool all, address_reader *each, void *context, struct error *error);

/* The hosts in the ARP and neighbour tables: all that this one exchanges frames with. */
int network_neighbours(address_reader *each, void *context, struct error *error);

/* Appends a struct entry for the prefix of each of the host's addresses, and for each neighbour. */
int network_on_link(struct vec *entries, struct error *error);
