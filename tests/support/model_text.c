// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The model's rules in Bloomwall's syntax. */
#include "lists/syntax.h"
#include "support/model.h"

static struct text addresses_text(struct interval interval, enum bw_family family)
{
	struct text out = address_text(interval.first, family);
	char *end = strchr(out.text, '\0');

	if (interval.first == interval.last)
		return out;
	for (unsigned int length = 0; length < family_bits(family); length++) {
		const struct interval prefix = prefix_around(interval.first, length, family);

		if (prefix.first == interval.first && prefix.last == interval.last) {
			sprintf(end, "/%u", length);
			return out;
		}
	}
	sprintf(end, "-%.50s", address_text(interval.last, family).text);
	return out;
}

static char *put_endpoint(char *out, const struct rule *rule, struct interval addresses,
			  struct interval ports)
{
	if (rule->any_family)
		out = stpcpy(out, "*");
	else
		out += sprintf(out, rule->family == BW_IPV4 ? "%.100s" : "[%.100s]",
			       addresses_text(addresses, rule->family).text);
	if (ports.first == ports.last)
		return out + sprintf(out, ":%u", (unsigned int)ports.first);
	if (ports.last - ports.first == UINT16_MAX)
		return stpcpy(out, ":*");
	return out + sprintf(out, ":%u-%u", (unsigned int)ports.first, (unsigned int)ports.last);
}

struct text rule_text(const struct rule *rule)
{
	struct text out;
	char *end;

	if (!rule->protocol)
		return addresses_text(rule->src, rule->family);
	end = stpcpy(out.text, rule->protocol == IPPROTO_TCP ? "tcp " : "udp ");
	end = put_endpoint(end, rule, rule->src, rule->src_port);
	put_endpoint(stpcpy(end, " -> "), rule, rule->dst, rule->dst_port);
	return out;
}

struct entry rule_entry(const struct rule *rule)
{
	const struct text text = rule_text(rule);
	struct entry entry;
	const char *problem = entry_parse(text.text, strlen(text.text), &entry, NULL);

	if (problem)
		fail_msg("%s: %s", text.text, problem);
	return entry;
}

struct ban live_rule_as_ban(const struct live_rule *live_rule)
{
	struct ban ban = ban_of(rule_entry(&live_rule->rule),
				live_rule->allows ? BW_LIVE_ALLOW : BW_LIVE_BAN, live_rule->until);

	ban.owner = live_rule->owner;
	return ban;
}
