// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/zoning.h"

#include <sys/param.h>

#include "filter/lookup.h"
#include "links/stacking.h"

/* The kernel's own limit, which also ends a loop in a dump of a changing stack. */
#define MASTERS_MAX 8

static struct zone_interface link_zoning(const struct vec *links, const struct link *link)
{
	AUTO_FREE char *names = must(strdup(link->names));
	const struct link *master = links_at(links, link->master);

	for (int depth = 0; master && depth < MASTERS_MAX; depth++) {
		must_append(&names, " %s", master->names);
		master = links_at(links, master->master);
	}
	return (struct zone_interface){ .index = link->index, .names = link_names_keep(names) };
}

/* The zones that every packet has been through by the time it reaches @upper. */
static uint32_t zones_beneath(const struct vec *links, const struct link *upper,
			      const struct bw_view *image, int depth)
{
	const struct bw_header *header = bw_view_header(image);
	const bool has_lower =
		upper->ports || (link_is_kind(upper, "vlan") && links_at(links, upper->lower));
	uint32_t common = (2U << MIN(header->zones.count, BW_ZONES_MAX)) - 1;
	const struct link *lower;

	if (!header->limits.count || !has_lower || depth == MASTERS_MAX)
		return 0;
	vec_for_each(lower, links) {
		uint32_t met;

		if (!stacking_lies_on(upper, lower))
			continue;
		met = zones_beneath(links, lower, image, depth + 1);
		if (link_is_attached(lower)) {
			const struct zone_interface interface = link_zoning(links, lower);

			met |= ~zones_off_for(image, &interface);
		}
		common &= met;
	}
	return common;
}

bool link_needs_egress_for(const struct vec *links, const struct link *link,
			   const struct bw_view *image)
{
	const struct zone_interface interface = link_zoning(links, link);

	return image_needs_egress(image, zones_off_for(image, &interface));
}

static bool entry_is_current(const struct vec *links, const struct link *link,
			     const struct bw_view *image)
{
	const struct zone_interface interface = link_zoning(links, link);

	return bw_zones_off(image, link->index) == zones_off_for(image, &interface) &&
	       bw_zones_off(image, link->index | BW_BENEATH) ==
		       zones_beneath(links, link, image, 0);
}

/*
 * Native XDP on a bond sees the index of the port, unless the program was made for that bond. It
 * was not if `ip link` attached it, or if no hook was free.
 */
static bool program_sees_ports(const struct link *link)
{
	return link_is_kind(link, "bond") && link->mode == MODE_NATIVE && !link->xdp.shared &&
	       !hook_is_bond(link->xdp.program.hook);
}

bool link_zones_are_current(const struct vec *links, const struct link *link,
			    const struct bw_view *image)
{
	const struct link *port;

	if (!image_has_zones(image))
		return true;
	if (program_sees_ports(link))
		vec_for_each(port, links)
			if (port->master == link->index && !entry_is_current(links, port, image))
				return false;
	return entry_is_current(links, link, image);
}

int links_set_zones(const struct vec *links, struct image *image, struct error *error)
{
	const struct bw_view view = image_view(image);
	AUTO_VEC struct vec interfaces = { 0 };
	const struct link *link;

	if (!image_has_zones(&view))
		return 0;
	vec_for_each(link, links) {
		struct zone_interface interface = link_zoning(links, link);

		interface.beneath = zones_beneath(links, link, &view, 0);
		*vec_push(&interfaces, struct zone_interface) = interface;
	}
	return image_set_zones(image, &interfaces, error);
}

int named_interface_find(struct named_interface *interface, const char *name, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (links_list(&links, error))
		return -1;
	link = links_named(&links, name);
	if (!link && (!*name || strlen(name) >= IF_NAMESIZE))
		return error_fail(error, "\"%.40s\": an interface's name is 1 to %d bytes", name,
				  IF_NAMESIZE - 1);
	*interface = (struct named_interface){
		.names = link ? link_zoning(&links, link).names : link_names_keep(name),
		.exists = link,
	};
	snprintf(interface->name, sizeof(interface->name), "%s", link ? link->name : name);
	return 0;
}

uint32_t named_interface_zones_off(const struct named_interface *interface,
				   const struct bw_view *image)
{
	const struct zone_interface zoning = { .names = interface->names };

	return interface->names ? zones_off_for(image, &zoning) : 0;
}
