// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/unattached.h"

#include "base/message.h"
#include "links/link.h"

bool warn_if_unattached(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (links_read(instance, &links))
		return false;
	vec_for_each(link, &links)
		if (link->owner == OWNER_US)
			return true;
	say("no interface is attached, so no packet is dropped; run `bloomwall attach INTERFACE`");
	return false;
}
