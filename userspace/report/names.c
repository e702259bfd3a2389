// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/names.h"

#include <stdio.h>

#include "lists/syntax.h"
#include "report/json.h"

const char *list_mode_name(uint32_t mode)
{
	static const char *const names[BW_MODES] = { "drop", "inbound", "count-only",
						     "count-only inbound" };

	return names[mode % BW_MODES];
}

struct short_text protocol_format(uint8_t protocol)
{
	static const char *const names[UINT8_MAX + 1] = {
		[1] = "icmp", [BW_TCP] = "tcp", [BW_UDP] = "udp", [47] = "gre",
		[50] = "esp", [58] = "icmpv6",	[132] = "sctp",	  [BW_PROTOCOL_UNKNOWN] = "unknown",
	};
	struct short_text out;

	if (names[protocol])
		sprintf(out.text, "%s", names[protocol]);
	else
		sprintf(out.text, "ip-%u", protocol);
	return out;
}

void ban_json(const struct ban *ban)
{
	json_object(NULL);
	json_string("entry", entry_format(&ban->entry).text);
	json_string("kind", ban_kind(ban));
	if (ban->until == BW_FOREVER)
		json_null("seconds_left");
	else
		json_uint("seconds_left", ban_time_left(ban) / BW_SECOND);
	json_string("owner", *ban->owner ? ban->owner : NULL);
	json_string("host", ban_has_host(ban) ? address_format(&ban->host, BW_IPV6).text : NULL);
	json_string("since", ban->since ? date_format(ban->since).text : NULL);
	json_string("note", *ban->note ? ban->note : NULL);
	json_object_end();
}

void count_json_members(struct bw_count count)
{
	json_uint("packets", count.packets);
	json_uint("bytes", count.bytes);
}

void fill_json_members(struct fill fill)
{
	json_uint("bits", fill.bits);
	json_uint("hashes", fill.hashes);
	json_real("fill", fill.share);
	json_real("predicted_rate", fill.rate);
}
