/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which lists apply on which of this namespace's interfaces; see image/zones.h. An interface goes
 * by its own names, and by those of each bond or bridge above it. A packet that crosses several
 * filtered interfaces is charged to a limit only on the lowest.
 */
#pragma once

#include "base/error.h"
#include "image/zones.h"
#include "links/link.h"

/* Whether a list of @image judges what leaves @link, which is one of @links, or has to see it. */
bool link_needs_egress_for(const struct vec *links, const struct link *link,
			   const struct bw_view *image);

/* Whether the packets that @link's program sees get the lists of @image that they should. */
bool link_zones_are_current(const struct vec *links, const struct link *link,
			    const struct bw_view *image);

/* image_set_zones() for all @links, so that one that `ip link` attaches has its zones too. */
int links_set_zones(const struct vec *links, struct image *image, struct error *error);

/* An interface as a user names it in a question. It need not exist. All zero is any interface. */
struct named_interface {
	char name[IF_NAMESIZE];
	const char *names;
	bool exists;
};

int named_interface_find(struct named_interface *interface, const char *name, struct error *error);

/* For struct bw_filter. */
uint32_t named_interface_zones_off(const struct named_interface *interface,
				   const struct bw_view *image);
