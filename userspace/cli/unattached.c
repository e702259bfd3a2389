// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/unattached.h"

#include "links/link.h"
#include "report/terminal.h"

bool warn_if_unattached(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (links_read(instance, &links, &terminal))
		return false;
	vec_for_each(link, &links)
		if (link->owner == OWNER_US)
			return true;
	say("no interface is attached, so no packet is dropped; run `bloomwall attach INTERFACE`");
	return false;
}
