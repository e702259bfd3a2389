// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/sync.h"

#include "links/drivers.h"
#include "links/notes.h"
#include "links/put.h"
#include "links/zoning.h"

int links_prepare_egress(const struct instance *instance, const struct bw_view *image,
			 struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	struct link *link;

	if (!image_needs_egress(image, 0))
		return 0;
	if (links_read(instance, &links, error))
		return -1;
	vec_for_each(link, &links) {
		link->needs_egress =
			!link->needs_egress && link_needs_egress_for(&links, link, image);
		if (link_is_attached(link) && link_put_egress(instance, link, error))
			return -1;
	}
	return 0;
}

static bool swaps_in_place(const struct vec *links, const struct link *link)
{
	const struct link *port;
	struct driver driver;

	if (!link_is_kind(link, "bond")) {
		driver = ethtool_read_name(link->name);
		return driver_swaps_in_place(&driver);
	}
	vec_for_each(port, links)
		if (port->master == link->index && !swaps_in_place(links, port))
			return false;
	return true;
}

/* What `ip link` attached has no sequence, and stays. */
static bool is_superseded(const struct instance *instance, const struct program_identity *program)
{
	return !program->orphaned && program->sequence &&
	       program->sequence < instance->state->sequence;
}

/* A superseded program jumps to the current one, so failing to replace it does no harm. */
static void renew(const struct instance *instance, const struct vec *links, const struct link *link,
		  struct error *error)
{
	if (link->xdp.owner == OWNER_US && is_superseded(instance, &link->xdp.program) &&
	    (link->xdp.mode == MODE_GENERIC || swaps_in_place(links, link)))
		link_put(instance, link, link->xdp.mode, error);
	for (enum tc_side side = 0; side < TC_SIDES; side++)
		if (is_superseded(instance, &link->tc[side].program))
			link_put_tc(instance, link, side, error);
}

void links_renew(const struct instance *instance, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (links_read(instance, &links, error))
		return;
	vec_for_each(link, &links)
		renew(instance, &links, link, error);
}

int links_sync(const struct instance *instance, bool *changed, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	bool hooks_differ = false, failed = false;
	const struct link *link;

	if (links_read(instance, &links, error))
		return -1;
	vec_for_each(link, &links) {
		const struct tc_attachment *egress = &link->tc[TC_EGRESS];
		const bool wanted = link_is_attached(link) && link->needs_egress;

		if (wanted == (egress->count > 0) || egress->program.orphaned)
			continue;
		hooks_differ = true;
		if (wanted ? link_put_egress(instance, link, error) :
			     link_remove_tc(instance, link, TC_EGRESS, error))
			failed = true;
	}
	if (hooks_differ) /* @links are then out of date */
		links_renew(instance, error);
	else
		vec_for_each(link, &links)
			renew(instance, &links, link, error);
	notes_forget_vanished();
	if (failed)
		return -1;
	if (changed && hooks_differ)
		*changed = true;
	return 0;
}
