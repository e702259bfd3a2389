// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/egress.h"

#include <errno.h>

#include "base/message.h"
#include "kernel/publish.h"
#include "kernel/stubs.h"

#define TC_HOOKS                                                                     \
	(1U << BW_HOOK_INGRESS | 1U << BW_HOOK_INGRESS_BARE | 1U << BW_HOOK_EGRESS | \
	 1U << BW_HOOK_EGRESS_BARE)

int link_add_egress(const struct instance *instance, const struct link *link)
{
	AUTO_CLOSE int stub = -1;
	struct tc_program attached;
	int error;

	if (!link->needs_egress || link->tc[TC_EGRESS].id)
		return 0;
	stub = publish_stub(instance,
			    link_is_ethernet(link) ? BW_HOOK_EGRESS : BW_HOOK_EGRESS_BARE);
	if (stub < 0)
		return -1;
	error = tc_attach((struct tc_hook){ link->index, TC_EGRESS }, stub, &attached);
	if (error && error != ENODEV)
		return fail("cannot judge the packets that leave %s, as the lists need: %s",
			    link->name, tc_reason(error));
	return 1;
}

int link_remove_tc(const struct link *link, enum tc_side side)
{
	const int error = link->tc[side].id ? tc_detach(&link->tc[side]) : 0;

	/* An interface that has vanished takes its programs along. */
	if (error && error != ENODEV && error != ENOENT)
		return fail("cannot detach from %s: %s", link->name, tc_reason(error));
	return link->tc[side].id != 0;
}

int links_prepare_egress(const struct instance *instance, const struct bw_view *image)
{
	AUTO_VEC struct vec links = { 0 };
	struct link *link;
	int result = 0;

	if (links_read(instance, &links))
		return -1;
	vec_for_each(link, &links) {
		link->needs_egress =
			!link->needs_egress && link_needs_egress_for(&links, link, image);
		if (link->owner == OWNER_US && result >= 0)
			result |= link_add_egress(instance, link);
	}
	return result;
}

int links_sync_egress(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;
	int result = 0;

	if (links_read(instance, &links))
		return -1;
	vec_for_each(link, &links)
		result |= link->owner == OWNER_US && link->needs_egress ?
				  link_add_egress(instance, link) :
				  link_remove_tc(link, TC_EGRESS);
	stubs_retire_hooks(instance, TC_HOOKS);
	return result;
}
