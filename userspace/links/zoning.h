/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which lists apply on which of this namespace's interfaces. See image/zones.h. */
#pragma once

#include "image/zones.h"
#include "links/link.h"

/* @link is one of @links. The result points into them. */
struct zone_interface link_zoning(const struct vec *links, const struct link *link);

/* Whether @image has @link in the zones that its name and its master put it in now. */
bool link_zones_are_current(const struct vec *links, const struct link *link,
			    const struct bw_view *image);

/* image_set_zones() for all @links, so that one that `ip link` attaches has its zones too. */
int links_set_zones(const struct vec *links, struct image *image);

/* An interface as a user names it in a question. It need not exist. All zero is any interface. */
struct named_interface {
	char name[IF_NAMESIZE];
	char master[IF_NAMESIZE];
	bool exists;
};

int named_interface_find(struct named_interface *interface, const char *name);

/* For struct bw_filter. */
uint32_t named_interface_zones_off(const struct named_interface *interface,
				   const struct bw_view *image);
