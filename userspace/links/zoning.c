// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/zoning.h"

#include "filter/lookup.h"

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
	return (struct zone_interface){ link->index, link_names_keep(names) };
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

	return bw_zones_off(image, link->index) == zones_off_for(image, &interface);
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
	vec_for_each(link, links)
		*vec_push(&interfaces, struct zone_interface) = link_zoning(links, link);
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
