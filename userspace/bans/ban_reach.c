// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ban_reach.h"

bool ban_reach_widen(const struct ban_reach *reach, struct ban *ban)
{
	struct entry *entry = &ban->entry;

	if (!reach->prefix6 || reach->prefix6 == family_bits(BW_IPV6) || entry->family != BW_IPV6 ||
	    !span_is_host(&entry->src))
		return false;
	if (*ban->owner)
		ban->host = entry->src.first;
	entry->src = prefix_span(&entry->src.first, reach->prefix6, BW_IPV6);
	return true;
}

void ban_reach_limit(const struct ban_reach *reach, const struct ban *ban, struct vec *bans)
{
	if (!reach->ports.port_count)
		*vec_push(bans, struct ban) = *ban;
	for (unsigned int i = 0; i < reach->ports.port_count; i++) {
		struct ban limited = *ban;

		if (entry_limit_ports(&limited.entry, &reach->ports.ports[i]))
			*vec_push(bans, struct ban) = limited;
	}
}
