// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/generate.h"

#define ANCHORS 6

static const uint16_t ports[] = { 0, 1, 22, 25, 53, 67, 68, 443, 546, 547, 40000, 65535 };
static const uint8_t port_protocols[] = { IPPROTO_TCP, IPPROTO_UDP };
static u128 anchors[BW_FAMILIES][ANCHORS];

static u128 last_address(enum bw_family family)
{
	return prefix_around(0, 0, family).last;
}

void generate_start(uint64_t seed)
{
	random_seed(seed);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct rule *block;

		do
			block = model_local_block(random_below(MODEL_LOCAL_BLOCKS));
		while (block->family != family);
		anchors[family][0] = one_in(2) ? 0 : last_address(family);
		anchors[family][1] = one_in(2) ? block->src.first : block->src.last;
		for (size_t i = 2; i < ANCHORS; i++)
			anchors[family][i] = random_between(0, last_address(family));
	}
}

/* Mostly long, so that a few short prefixes do not hide all else. */
static unsigned int some_length(enum bw_family family)
{
	const unsigned int bits = family_bits(family);

	return bits - random_below(one_in(16) ? bits + 1 : one_in(2) ? bits * 3 / 4 : 8);
}

static u128 some_address(enum bw_family family)
{
	const struct interval near =
		prefix_around(random_of(anchors[family]), some_length(family), family);

	return random_between(near.first, near.last);
}

static struct interval only(u128 value)
{
	return (struct interval){ value, value };
}

static struct interval ordered(u128 a, u128 b)
{
	return a < b ? (struct interval){ a, b } : (struct interval){ b, a };
}

static struct interval some_prefix(enum bw_family family)
{
	const u128 address = some_address(family);

	return prefix_around(address, some_length(family), family);
}

static struct interval some_ports(void)
{
	const uint16_t port = random_of(ports);

	return one_in(3) ? ANY_PORT : one_in(2) ? only(port) : ordered(port, random_of(ports));
}

/* IPv6 text for these would mean IPv4. */
static bool is_mapped(struct interval interval)
{
	return interval.first >> 32 == 0xffff && interval.last >> 32 == 0xffff;
}

static struct rule some_host(void)
{
	struct rule rule = { .family = random_below(BW_FAMILIES) };

	do
		rule.src = only(some_address(rule.family));
	while (is_mapped(rule.src));
	return rule;
}

struct rule generate_addresses(void)
{
	struct rule rule = some_host();
	const struct interval prefix =
		prefix_around(rule.src.first, some_length(rule.family), rule.family);

	if (one_in(3))
		rule.src = prefix;
	else if (one_in(3))
		rule.src = ordered(rule.src.first, random_between(prefix.first, prefix.last));
	return rule;
}

static struct rule some_tuple(void)
{
	struct rule rule = some_host();

	rule.protocol = random_of(port_protocols);
	rule.dst = only(random_of(anchors[rule.family]));
	rule.src_port = only(random_of(ports));
	rule.dst_port = only(random_of(ports));
	return rule;
}

static struct rule some_partial_flow(void)
{
	struct rule rule = some_tuple();

	if (!one_in(4))
		rule.src = prefix_around(rule.src.first, some_length(rule.family), rule.family);
	rule.dst = one_in(2) ? prefix_around(0, 0, rule.family) : some_prefix(rule.family);
	if (is_mapped(rule.dst))
		rule.dst = only(0);
	rule.src_port = one_in(2) ? ANY_PORT : some_ports();
	rule.dst_port = some_ports();
	if (one_in(12)) {
		rule.any_family = true;
		rule.src = rule.dst = prefix_around(0, 0, rule.family);
		rule.dst_port = only(random_of(ports));
	}
	return rule;
}

static struct rule some_rule(void)
{
	return one_in(8) ? some_partial_flow() : one_in(4) ? some_tuple() : generate_addresses();
}

static struct model_list *next_list(struct policy *policy)
{
	char name[32];

	sprintf(name, "list%zu", policy->lists.count + 1);
	return policy_add_list(policy, name);
}

void generate_lists(struct policy *policy, size_t lists, size_t rules)
{
	while (lists--) {
		struct model_list *list = next_list(policy);

		for (size_t left = 1 + random_below(rules); left; left--)
			rules_add(&list->rules, generate_addresses());
	}
}

void generate_modes(struct policy *policy, bool only_hosts)
{
	for (size_t lists = 2 + random_below(4); lists; lists--) {
		struct model_list *list = next_list(policy);

		list->options.mode = lists == 1 ? BW_MODE_INBOUND : random_below(BW_MODES);
		for (size_t left = 1 + random_below(30); left; left--)
			rules_add(&list->rules, only_hosts ? some_host() : generate_addresses());
	}
	for (size_t left = random_below(3); left; left--)
		rules_add(&policy->allowlist, generate_addresses());
}

static struct list_options some_options(void)
{
	struct list_options options = { 0 };

	options.mode = one_in(2) ? BW_MODE_DROP : random_below(BW_MODES);
	options.bogons = one_in(4);
	options.fetched = one_in(4);
	options.port_count = one_in(4) ? 1 + random_below(2) : 0;
	for (unsigned int i = 0; i < options.port_count; i++) {
		const struct interval range = some_ports();

		options.ports[i] =
			(struct port_range){ range.first, range.last, random_of(port_protocols) };
	}
	return options;
}

void generate_policy(struct policy *policy)
{
	for (size_t lists = 1 + random_below(6); lists; lists--) {
		struct model_list *list = next_list(policy);

		list->options = some_options();
		for (size_t left = 1 + random_below(30); left; left--)
			rules_add(&list->rules, some_rule());
	}
	for (size_t left = random_below(8); left; left--)
		rules_add(&policy->allowlist, some_rule());
	for (size_t left = random_below(4); left; left--) {
		const struct rule host = some_host();

		if (host.src.first)
			rules_add(&policy->spared, host);
	}
}

void generate_sparse_policy(struct policy *policy)
{
	static struct rule (*const kinds[])(void) = { some_host, some_host, generate_addresses,
						      some_tuple, some_partial_flow };

	for (size_t lists = 1 + random_below(2); lists; lists--) {
		struct model_list *list = next_list(policy);
		const size_t kind = random_below(ARRAY_SIZE(kinds));

		list->options = some_options();
		for (size_t left = 1 + random_below(4); left; left--)
			rules_add(&list->rules, kinds[kind]());
		if (one_in(3))
			rules_add(&policy->allowlist,
				  one_in(2) ? *(const struct rule *)list->rules.items :
					      some_rule());
	}
}

static void keep_addresses(struct vec *rules)
{
	struct rule *rule, *kept = rules->items;

	vec_for_each(rule, rules)
		if (!rule->protocol)
			*kept++ = *rule;
	rules->count = kept - (struct rule *)rules->items;
}

static void add_exempt(struct bw_exempt *exempt)
{
	struct rule rule = generate_addresses();
	struct entry entry;

	/* Most packets go to an anchor. */
	if (one_in(2))
		rule.src = only(random_of(anchors[rule.family]));
	entry = rule_entry(&rule);
	exempt->range[exempt->count].span = entry.src;
	exempt->range[exempt->count++].family = entry.family;
}

void generate_routing(struct policy *policy)
{
	static const struct bw_zone zones[] = { { "" },	    { "" },	     { "wan0" },
						{ "lan*" }, { "ppp* ?an0" }, { "absent0" } };
	struct model_list *list;

	vec_for_each(list, &policy->lists) {
		list->options.match = random_below(BW_MATCHES);
		list->options.interfaces = random_of(zones);
		list->options.invert = one_in(6);
		for (size_t left = one_in(3) ? 1 + random_below(4) : 0; left; left--)
			add_exempt(&list->options.exempt);
		if (list->options.invert)
			keep_addresses(&list->rules);
	}
}

struct live_rule generate_live_rule(void)
{
	static const char *const owners[] = { "", "fail2ban", "crowdsec" };
	struct live_rule live_rule = { .rule = some_rule() };

	live_rule.allows = one_in(5);
	live_rule.until = one_in(2) ? BW_FOREVER : bw_now() + 3600 * BW_SECOND;
	live_rule.owner = random_of(owners);
	return live_rule;
}

static struct rule rule_of(const struct policy *policy)
{
	const struct model_list *lists = policy->lists.items;
	const struct live_rule *live_rules = policy->live_rules.items;
	const struct vec *rules = one_in(2) ? &policy->allowlist : &policy->spared;

	if (one_in(16))
		return *model_local_block(random_below(MODEL_LOCAL_BLOCKS));
	if (policy->live_rules.count && one_in(4))
		return live_rules[random_below(policy->live_rules.count)].rule;
	if (policy->lists.count && !one_in(6))
		rules = &lists[random_below(policy->lists.count)].rules;
	if (!rules->count || one_in(8))
		return some_tuple();
	return ((const struct rule *)rules->items)[random_below(rules->count)];
}

/* One time in @strays, just outside. */
static u128 near(struct interval interval, uint64_t strays)
{
	if (one_in(strays))
		return one_in(2) ? interval.first - 1 : interval.last + 1;
	if (one_in(2))
		return one_in(2) ? interval.first : interval.last;
	return random_between(interval.first, interval.last);
}

static void vary_framing(struct packet *packet)
{
	packet->piece = one_in(3) ? random_below(LATER_FRAGMENT + 1) : WHOLE;
	packet->vlan_tags = one_in(2) ? random_below(5) : 0;
	packet->pppoe = one_in(6);
	packet->options = one_in(2) ? random_below(packet->family == BW_IPV4 ? 11 : 20) : 0;
	packet->padding = random_below(64);
	if (packet->family == BW_IPV4 && one_in(16)) {
		packet->family = BW_IPV6;
		packet->src |= (u128)0xffff << 32;
		packet->dst |= (u128)0xffff << 32;
	}
}

static void vary_protocol(struct packet *packet)
{
	static const uint8_t protocols[] = { 0,		  IPPROTO_TCP,	IPPROTO_TCP,
					     IPPROTO_UDP, IPPROTO_ICMP, IPPROTO_ICMPV6 };
	static const uint8_t types[] = { 0,   1,   3,	4,   5,	  8,   11,  12,
					 128, 129, 132, 143, 133, 135, 137, 138 };

	packet->protocol = random_of(protocols);
	packet->icmp_type = random_of(types);
	packet->on_link = one_in(2);
	packet->src_port = random_of(ports);
	packet->dst_port = random_of(ports) + (one_in(8) ? random_below(3) - 1 : 0);
	if (one_in(16)) {
		packet->src_port = packet->family == BW_IPV4 ? 67 : 547;
		packet->dst_port = packet->family == BW_IPV4 ? 68 : 546;
	} else if (one_in(16)) {
		packet->src_port = packet->family == BW_IPV4 ? 68 : 546;
		packet->dst_port = packet->family == BW_IPV4 ? 67 : 547;
	}
}

struct packet generate_packet(const struct policy *policy)
{
	static const uint8_t tcp_flags[] = { TCP_SYN,		TCP_SYN, TCP_SYN | TCP_RST,
					     TCP_SYN | TCP_ACK, TCP_ACK, TCP_RST };
	const struct rule rule = rule_of(policy);
	struct packet packet = { .family = rule.family };

	packet.src = near(rule.src, 3) & last_address(rule.family);
	packet.dst = random_of(anchors[rule.family]);
	packet.tcp_flags = random_of(tcp_flags);
	vary_protocol(&packet);
	if (rule.protocol && !one_in(8)) {
		packet.protocol = one_in(8) ? random_of(port_protocols) : rule.protocol;
		packet.dst = near(rule.dst, 8) & last_address(rule.family);
		packet.src_port = near(rule.src_port, 8);
		packet.dst_port = near(rule.dst_port, 8);
	}
	if (one_in(2))
		vary_framing(&packet);
	return packet;
}

struct packet generate_query(const struct policy *policy)
{
	struct packet packet;

	do
		packet = generate_packet(policy);
	while (packet.family == BW_IPV6 && is_mapped(only(packet.src)));
	return packet_as_asked(&packet);
}

struct packet generate_routed_packet(const struct policy *policy)
{
	struct packet packet = generate_packet(policy);
	const struct packet other = generate_packet(policy);

	if (one_in(3))
		return packet_mirror(&packet);
	if (one_in(2) && other.family == packet.family)
		packet.dst = other.src;
	else if (one_in(8) && packet.family == BW_IPV4 && other.family == BW_IPV6)
		return (struct packet){ .family = BW_IPV6,
					.src = packet.src | (u128)0xffff << 32,
					.dst = other.src,
					.protocol = IPPROTO_UDP,
					.src_port = packet.src_port,
					.dst_port = packet.dst_port };
	return packet;
}
