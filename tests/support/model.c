// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/model.h"

#include <fnmatch.h>
#include <sys/param.h>

#define EXTENSIONS_FOLLOWED 16

struct interval prefix_around(u128 address, unsigned int length, enum bw_family family)
{
	const u128 host = prefix_host_bits(length, family);

	return (struct interval){ address & ~host, address | host };
}

bool rule_parse(const char *text, struct rule *rule)
{
	const char *slash = strchr(text, '/');
	char address[64];
	u128 number;

	*rule = (struct rule){ 0 };
	snprintf(address, sizeof(address), "%.*s", (int)strcspn(text, "/"), text);
	if (!address_parse(address, &number, &rule->family))
		return false;
	rule->src = prefix_around(number,
				  slash ? strtoul(slash + 1, NULL, 10) : family_bits(rule->family),
				  rule->family);
	return true;
}

const struct rule *model_local_block(unsigned int index)
{
	static const char *const texts[MODEL_LOCAL_BLOCKS] = {
		"0.0.0.0/8",	 "10.0.0.0/8",	   "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
		"172.16.0.0/12", "192.168.0.0/16", "::/127",	    "fc00::/7",	   "fe80::/10",
	};
	static struct rule blocks[MODEL_LOCAL_BLOCKS];

	if (!blocks[index].src.last)
		rule_parse(texts[index], &blocks[index]);
	return &blocks[index];
}

static bool within(u128 value, struct interval interval)
{
	return value >= interval.first && value <= interval.last;
}

static const struct rule *local_block_of(const struct packet *packet)
{
	for (unsigned int i = 0; i < MODEL_LOCAL_BLOCKS; i++)
		if (model_local_block(i)->family == packet->family &&
		    within(packet->src, model_local_block(i)->src))
			return model_local_block(i);
	return NULL;
}

static bool chain_is_overlong(const struct packet *packet)
{
	return packet->family == BW_IPV6 &&
	       packet->options + (packet->piece != WHOLE) > EXTENSIONS_FOLLOWED;
}

static bool is_icmp_error(const struct packet *packet)
{
	const uint8_t type = packet->icmp_type;

	if (packet->family == BW_IPV4)
		return packet->protocol == IPPROTO_ICMP && (type == 3 || type == 11 || type == 12);
	return packet->protocol == IPPROTO_ICMPV6 && type >= 1 && type <= 4;
}

static bool is_reply(const struct packet *packet, const struct sight *sight)
{
	if (sight->hides_ports)
		return false;
	if (packet->piece == LATER_FRAGMENT)
		return true;
	if (packet->protocol == IPPROTO_TCP)
		return !(packet->tcp_flags & TCP_SYN) || packet->tcp_flags & TCP_ACK;
	return is_icmp_error(packet);
}

static bool is_neighbour_discovery(const struct packet *packet)
{
	return packet->family == BW_IPV6 && packet->protocol == IPPROTO_ICMPV6 && packet->on_link &&
	       packet->piece == WHOLE && packet->icmp_type >= 133 && packet->icmp_type <= 137;
}

static bool is_link_local(const struct packet *packet)
{
	return packet->family == BW_IPV6 && packet->src >> 118 == 0xfe80 >> 6;
}

static bool is_mld(const struct packet *packet)
{
	const uint8_t type = packet->icmp_type;

	return packet->family == BW_IPV6 && packet->protocol == IPPROTO_ICMPV6 &&
	       packet->piece == WHOLE && (is_link_local(packet) || !packet->src) &&
	       (type == 130 || type == 131 || type == 132 || type == 143);
}

static bool is_dhcp(const struct packet *packet)
{
	const uint16_t from = packet->src_port, to = packet->dst_port;

	if (packet->protocol != IPPROTO_UDP)
		return false;
	if (packet->family == BW_IPV4)
		return (from == 67 && to == 68) || (from == 68 && to == 67 && !packet->src);
	return to == 546 || (to == 547 && is_link_local(packet));
}

struct sight model_look_at(const struct packet *packet)
{
	struct sight sight = { .packet = *packet,
			       .as_sent = packet,
			       .hides_protocol = chain_is_overlong(packet) };

	if (packet->family == BW_IPV6 && packet->src >> 32 == 0xffff) {
		sight.packet.family = BW_IPV4;
		sight.packet.src = (uint32_t)packet->src;
		sight.packet.dst = packet->dst >> 32 == 0xffff ? (uint32_t)packet->dst : 0;
	}
	sight.local_block = local_block_of(&sight.packet);
	sight.hides_ports = sight.hides_protocol ||
			    (packet->piece == TINY_FRAGMENT && packet_has_ports(packet));
	sight.shows_header = !sight.hides_ports && packet->piece != LATER_FRAGMENT;
	sight.is_reply = is_reply(packet, &sight);
	sight.is_discovery =
		sight.shows_header && (is_neighbour_discovery(packet) || is_mld(packet));
	return sight;
}

static bool is_full_tuple(const struct rule *rule)
{
	return rule->src.first == rule->src.last && rule->dst.first == rule->dst.last &&
	       rule->src_port.first == rule->src_port.last &&
	       rule->dst_port.first == rule->dst_port.last;
}

static bool rule_matches(const struct rule *rule, const struct sight *sight, bool blocks)
{
	const struct packet *packet = &sight->packet;

	if (!rule->any_family &&
	    (rule->family != packet->family || !within(packet->src, rule->src)))
		return false;
	if (!rule->protocol)
		return true;
	if (!rule->any_family && !within(packet->dst, rule->dst))
		return false;
	if (sight->hides_ports)
		return blocks && (sight->hides_protocol || rule->protocol == packet->protocol ||
				  is_full_tuple(rule));
	return sight->shows_header && rule->protocol == packet->protocol &&
	       within(packet->src_port, rule->src_port) && within(packet->dst_port, rule->dst_port);
}

static bool matches_on_ports(struct rule rule, const struct port_range *ports,
			     const struct sight *sight)
{
	if (!rule.protocol) {
		rule.protocol = ports->protocol;
		rule.dst = prefix_around(0, 0, rule.family);
		rule.src_port = rule.dst_port = ANY_PORT;
	}
	return rule.protocol == ports->protocol && rule_matches(&rule, sight, true) &&
	       (sight->hides_ports ?
			rule.dst_port.first <= ports->last && rule.dst_port.last >= ports->first :
			within(sight->packet.dst_port,
			       (struct interval){ ports->first, ports->last }));
}

static bool is_cut_out(const struct rule *rule, const struct list_options *options,
		       const struct rule *block)
{
	return block && !options->bogons &&
	       (options->fetched || rule->any_family ||
		(within(block->src.first, rule->src) && within(block->src.last, rule->src)));
}

static bool holds_on_ports(const struct rule *rule, const struct list_options *options,
			   const struct sight *sight)
{
	for (unsigned int i = 0; i < options->port_count; i++)
		if (matches_on_ports(*rule, &options->ports[i], sight))
			return true;
	return !options->port_count;
}

static bool inverted_list_holds(const struct model_list *list, const struct sight *sight)
{
	const enum bw_family family = sight->packet.family;
	const struct rule everything = { .src = prefix_around(0, 0, family), .family = family };
	const struct rule *rule;

	vec_for_each(rule, &list->rules)
		if (rule_matches(rule, sight, true))
			return false;
	return (!sight->local_block || list->options.bogons) &&
	       holds_on_ports(&everything, &list->options, sight);
}

/* To judge a destination, the two addresses change places in the packet and in each flow rule. */
static bool list_holds(const struct model_list *list, struct sight sight, bool destination)
{
	const struct list_options *options = &list->options;
	const struct packet packet = sight.packet;
	const struct rule *written;

	if (options->match == (destination ? BW_MATCH_SOURCE : BW_MATCH_DESTINATION) ||
	    (!destination && options->mode & BW_MODE_INBOUND && sight.is_reply))
		return false;
	if (destination) {
		sight.packet.src = packet.dst;
		sight.packet.dst = packet.src;
		sight.local_block = local_block_of(&sight.packet);
	}
	if (options->invert)
		return inverted_list_holds(list, &sight);
	vec_for_each(written, &list->rules) {
		struct rule rule = *written;

		if (destination && rule.protocol) {
			rule.src = written->dst;
			rule.dst = written->src;
		}
		if (rule_matches(&rule, &sight, true) &&
		    !is_cut_out(&rule, options, sight.local_block) &&
		    holds_on_ports(&rule, options, &sight))
			return true;
	}
	return false;
}

bool model_zone_has(struct bw_zone zone, const char *interface)
{
	char *rest = zone.patterns;

	if (!interface || !*rest)
		return true;
	for (const char *pattern; (pattern = strsep(&rest, " "));)
		if (!fnmatch(pattern, interface, 0))
			return true;
	return false;
}

static bool list_exempts(const struct model_list *list, u128 address, enum bw_family family)
{
	const struct bw_exempt *exempt = &list->options.exempt;

	if (family == BW_IPV6 && address >> 32 == 0xffff) {
		address = (uint32_t)address;
		family = BW_IPV4;
	}
	for (uint32_t i = 0; address && i < exempt->count; i++)
		if (exempt->range[i].family == family &&
		    address >= addr_number(&exempt->range[i].span.first, family) &&
		    address <= addr_number(&exempt->range[i].span.last, family))
			return true;
	return false;
}

static bool any_allows(const struct vec *rules, const struct sight *sight)
{
	const struct rule *rule;

	vec_for_each(rule, rules)
		if (rule_matches(rule, sight, false))
			return true;
	return false;
}

static bool any_live_rule(const struct policy *policy, const struct sight *sight, bool allows)
{
	const struct live_rule *live_rule;

	vec_for_each(live_rule, &policy->live_rules)
		if (live_rule->allows == allows && rule_matches(&live_rule->rule, sight, !allows) &&
		    live_rule->until > bw_now())
			return true;
	return false;
}

static bool is_allowed(const struct policy *policy, const struct sight *sight, bool by_dhcp)
{
	return sight->is_discovery || (by_dhcp && sight->shows_header && is_dhcp(&sight->packet)) ||
	       any_allows(&policy->allowlist, sight) || any_live_rule(policy, sight, true);
}

bool model_spares(const struct policy *policy, const struct sight *sight)
{
	return is_allowed(policy, sight, true) || any_allows(&policy->spared, sight);
}

struct packet packet_mirror(const struct packet *packet)
{
	struct packet mirror = *packet;

	mirror.src = packet->dst;
	mirror.dst = packet->src;
	mirror.src_port = packet->dst_port;
	mirror.dst_port = packet->src_port;
	return mirror;
}

/* Allowances see a destination as the source of what would come back. Bans do not see it. */
static struct judgement judge_side(const struct policy *policy, const struct sight *sight,
				   const char *interface, bool destination)
{
	const struct model_list *lists = policy->lists.items;
	struct judgement result = { PASSES, 0 };
	struct sight from = *sight;

	if (destination)
		from.packet = packet_mirror(&sight->packet);
	if (is_allowed(policy, &from, !destination))
		return result;
	if (!destination && any_live_rule(policy, sight, false))
		return (struct judgement){ BANNED, 0 };
	if (any_allows(&policy->spared, &from))
		return result;
	for (uint32_t i = 0; i < policy->lists.count; i++) {
		if (!model_zone_has(lists[i].options.interfaces, interface) ||
		    list_exempts(&lists[i], sight->as_sent->src, sight->as_sent->family) ||
		    list_exempts(&lists[i], sight->as_sent->dst, sight->as_sent->family) ||
		    !list_holds(&lists[i], *sight, destination))
			continue;
		if (!(lists[i].options.mode & BW_MODE_COUNT))
			return (struct judgement){ LISTED, i + 1 };
		if (!result.list)
			result = (struct judgement){ COUNTED, i + 1 };
	}
	return result;
}

static bool goes_to_one_host(const struct packet *packet)
{
	if (packet->family == BW_IPV6)
		return packet->dst && packet->dst >> 120 != 0xff;
	return packet->dst && packet->dst >> 28 != 0xe && packet->dst != UINT32_MAX;
}

static bool is_mtu_error_to_sender(const struct packet *packet)
{
	const struct packet expected = packet_too_big(packet->quotes ?: packet, 0);

	return packet->quotes && packet->dst == expected.dst &&
	       packet->protocol == expected.protocol && packet->icmp_type == expected.icmp_type &&
	       (packet->family == BW_IPV6 || packet->icmp_code == expected.icmp_code);
}

/* What becomes of @sent's destination, or of the replies from there, whichever is worse. */
static enum fate fate_of_peer(const struct policy *policy, const struct packet *sent,
			      const char *interface)
{
	const struct packet reply = packet_mirror(sent);
	struct sight back = model_look_at(&reply), out = model_look_at(sent);
	enum fate fate;

	back.is_reply = true;
	fate = judge_side(policy, &back, interface, false).fate;
	return goes_to_one_host(sent) ? MAX(fate, judge_side(policy, &out, interface, true).fate) :
					fate;
}

struct judgement model_judge_at(const struct policy *policy, const struct packet *packet,
				struct crossing crossing)
{
	struct judgement source = { PASSES, 0 }, destination = { PASSES, 0 };
	struct sight sight = model_look_at(packet);

	sight.is_reply |= crossing.answers_request;
	if (!crossing.leaves)
		source = judge_side(policy, &sight, crossing.interface, false);
	if (source.fate != PASSES && is_mtu_error_to_sender(packet) &&
	    fate_of_peer(policy, packet->quotes, crossing.interface) < MIN(source.fate, BANNED))
		source = (struct judgement){ PASSES, 0 };
	/* A mapped source does not make a true IPv6 destination an IPv4 one. */
	if (packet->family == BW_IPV6 && packet->dst >> 32 != 0xffff) {
		sight.packet = *packet;
		sight.local_block = local_block_of(packet);
	}
	if (!fate_drops(source.fate) && goes_to_one_host(&sight.packet))
		destination = judge_side(policy, &sight, crossing.interface, true);
	return destination.fate > source.fate ? destination : source;
}

struct judgement model_judge(const struct policy *policy, const struct packet *packet)
{
	return model_judge_at(policy, packet, (struct crossing){ 0 });
}

struct model_list *policy_add_list(struct policy *policy, const char *name)
{
	struct model_list *list = vec_push(&policy->lists, struct model_list);

	*list = (struct model_list){ 0 };
	snprintf(list->name, sizeof(list->name), "%s", name);
	return list;
}

uint32_t policy_release(struct policy *policy, const struct rule *rule, const char *owner)
{
	const struct text text = rule_text(rule);
	uint32_t ended = 0;
	struct live_rule *live_rule;

	vec_for_each(live_rule, &policy->live_rules) {
		if ((*owner && strcmp(owner, live_rule->owner) != 0) ||
		    strcmp(text.text, rule_text(&live_rule->rule).text) != 0)
			continue;
		ended += live_rule->until > bw_now();
		live_rule->until = 0;
	}
	return ended;
}

void policy_free(struct policy *policy)
{
	struct model_list *list;

	vec_for_each(list, &policy->lists)
		vec_free(&list->rules);
	vec_free(&policy->lists);
	vec_free(&policy->allowlist);
	vec_free(&policy->spared);
	vec_free(&policy->live_rules);
	*policy = (struct policy){ 0 };
}
