// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/zoning.h"

#include "base/message.h"
#include "filter/lookup.h"

struct zone_interface link_zoning(const struct vec *links, const struct link *link)
{
	const struct link *master = link->master ? links_at(links, link->master) : NULL;

	return (struct zone_interface){ link->index, link->name, master ? master->name : NULL };
}

bool link_zones_are_current(const struct vec *links, const struct link *link,
			    const struct bw_view *image)
{
	struct zone_interface interface;

	if (!image_has_zones(image))
		return true;
	interface = link_zoning(links, link);
	return bw_zones_off(image, link->index) == zones_off_for(image, &interface);
}

int links_set_zones(const struct vec *links, struct image *image)
{
	const struct bw_view view = image_view(image);
	AUTO_VEC struct vec interfaces = { 0 };
	const struct link *link;

	if (!image_has_zones(&view))
		return 0;
	vec_for_each(link, links)
		*vec_push(&interfaces, struct zone_interface) = link_zoning(links, link);
	return image_set_zones(image, &interfaces);
}

int named_interface_find(struct named_interface *interface, const char *name)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (!*name || strlen(name) >= IF_NAMESIZE)
		return fail("\"%.40s\": an interface's name is 1 to %d bytes", name,
			    IF_NAMESIZE - 1);
	if (links_list(&links))
		return -1;
	link = links_at(&links, if_nametoindex(name));
	*interface = (struct named_interface){ .exists = link };
	snprintf(interface->name, sizeof(interface->name), "%s", link ? link->name : name);
	snprintf(interface->master, sizeof(interface->master), "%s",
		 link ? link_zoning(&links, link).master ?: "" : "");
	return 0;
}

uint32_t named_interface_zones_off(const struct named_interface *interface,
				   const struct bw_view *image)
{
	const struct zone_interface zoning = { .name = interface->name,
					       .master = *interface->master ? interface->master :
									      NULL };

	return *interface->name ? zones_off_for(image, &zoning) : 0;
}
