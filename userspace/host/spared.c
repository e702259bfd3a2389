// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/spared.h"

#include <arpa/inet.h>
#include <linux/nexthop.h>

#include "base/file.h"
#include "base/message.h"
#include "kernel/instance.h"
#include "links/netlink.h"
#include "host/ssh_clients.h"
#include "lists/syntax.h"

#define REMEMBERED "spared"
#define OWN_ADDRESS "this host's address"
#define LOOPBACK_ADDRESS "this host's local address"
#define NEXT_HOP "a next hop"

static void add_flow(struct allowances *set, const struct bw_flow *flow, const char *reason)
{
	const struct allowance added = { .entry = entry_from_flow(flow), .kind = BW_ALLOW_SPARED };
	const struct allowance *known;

	if (bw_addr_equal(&flow->src, &(struct bw_addr){ { 0 } }))
		return;
	/* From the end, where the spared ones are. */
	for (size_t i = set->items.count; i--;) {
		known = (const struct allowance *)set->items.items + i;
		if (known->kind != BW_ALLOW_SPARED)
			break;
		if (!memcmp(&known->entry, &added.entry, sizeof(added.entry)))
			return;
	}
	allowances_add(set, &added, reason);
}

static void spared_add(struct allowances *set, int af, const void *addr, const char *reason)
{
	struct bw_flow flow = { .family = af == AF_INET ? BW_IPV4 : BW_IPV6 };

	if (af != AF_INET && af != AF_INET6)
		return;
	memcpy(&flow.src, addr, family_bits(flow.family) / 8);
	for (size_t i = 0; i < ARRAY_SIZE(flow.src.word); i++)
		flow.src.word[i] = ntohl(flow.src.word[i]);
	bw_flow_unmap(&flow);
	add_flow(set, &flow, reason);
}

static void spared_add_text(struct allowances *set, const char *text, const char *reason)
{
	struct bw_flow flow;

	if (!key_parse(text, strcspn(text, "% \t\r\n#;"), &flow))
		add_flow(set, &flow, reason);
}

/* On a point-to-point link, IFA_ADDRESS is the peer and IFA_LOCAL this end. */
static void read_address(const struct nlmsghdr *message, void *set)
{
	const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);
	const struct nlattr *attribute, *local = NULL, *peer = NULL;

	mnl_attr_for_each(attribute, message, sizeof(*info)) {
		if (mnl_attr_get_type(attribute) == IFA_LOCAL)
			local = attribute;
		else if (mnl_attr_get_type(attribute) == IFA_ADDRESS)
			peer = attribute;
	}
	if (!peer)
		return;
	spared_add(set, info->ifa_family, mnl_attr_get_payload(local ?: peer),
		   info->ifa_scope >= RT_SCOPE_LINK ? LOOPBACK_ADDRESS : OWN_ADDRESS);
	spared_add(set, info->ifa_family, mnl_attr_get_payload(peer), NEXT_HOP);
}

static void read_gateways(struct allowances *set, int af, const void *attributes, size_t size)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(attributes, size) {
		const struct rtnexthop *hop = mnl_attr_get_payload(attr);
		const struct rtvia *via = mnl_attr_get_payload(attr);
		int left = mnl_attr_get_payload_len(attr);

		if (mnl_attr_get_type(attr) == RTA_GATEWAY)
			spared_add(set, af, mnl_attr_get_payload(attr), NEXT_HOP);
		else if (mnl_attr_get_type(attr) == RTA_VIA)
			spared_add(set, via->rtvia_family, via->rtvia_addr, NEXT_HOP);
		else if (mnl_attr_get_type(attr) == RTA_MULTIPATH)
			for (; left >= (int)sizeof(*hop) && RTNH_OK(hop, left);
			     left -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop))
				read_gateways(set, af, RTNH_DATA(hop),
					      hop->rtnh_len - sizeof(*hop));
	}
}

static void read_route(const struct nlmsghdr *message, void *set)
{
	const struct rtmsg *info = mnl_nlmsg_get_payload(message);

	read_gateways(set, info->rtm_family, mnl_nlmsg_get_payload_offset(message, sizeof(*info)),
		      mnl_nlmsg_get_payload_len(message) - sizeof(*info));
}

static void read_next_hop(const struct nlmsghdr *message, void *set)
{
	const struct nhmsg *info = mnl_nlmsg_get_payload(message);
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, message, sizeof(*info))
		if (mnl_attr_get_type(attribute) == NHA_GATEWAY)
			spared_add(set, info->nh_family, mnl_attr_get_payload(attribute), NEXT_HOP);
}

static void read_resolvers(struct allowances *set, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[256], address[64];

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, " nameserver %63s", address) == 1)
			spared_add_text(set, address, "a resolver");
	if (file)
		fclose(file);
}

static void read_ssh_clients(struct allowances *set)
{
	AUTO_VEC struct vec logins = { 0 };
	const struct bw_flow *login;

	ssh_clients_find(&logins);
	vec_for_each(login, &logins)
		add_flow(set, &(struct bw_flow){ .src = login->src, .family = login->family },
			 SSH_CLIENT_REASON);
}

int spared_find(struct allowances *set)
{
	if (netlink_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_address, set) ||
	    netlink_dump(RTM_GETROUTE, sizeof(struct rtmsg), read_route, set) ||
	    netlink_dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), read_next_hop, set))
		return -1;
	read_resolvers(set, "/etc/resolv.conf");
	/* Behind a local stub, these are the servers that really answer. */
	read_resolvers(set, "/run/systemd/resolve/resolv.conf");
	read_resolvers(set, "/run/NetworkManager/no-stub-resolv.conf");
	read_resolvers(set, "/run/dnsmasq/resolv.conf");
	read_ssh_clients(set);
	return 0;
}

bool spared_has_own_address(const struct allowances *set)
{
	const struct allowance *spared;

	vec_for_each(spared, &set->items)
		if (!strcmp(allowance_source(set, spared), OWN_ADDRESS))
			return true;
	return false;
}

int spared_for_load(struct allowances *set, bool at_boot)
{
	AUTO_FREE char *path = instance_file(REMEMBERED);
	char address[64], reason[64];
	FILE *file;

	if (spared_find(set))
		return -1;
	file = at_boot || !spared_has_own_address(set) ? fopen(path, "re") : NULL;
	while (file && fscanf(file, "%63s %63[^\n]", address, reason) == 2)
		spared_add_text(set, address, reason);
	if (file)
		fclose(file);
	return 0;
}

void spared_remember(const struct allowances *set)
{
	AUTO_FREE char *path = instance_file(REMEMBERED);
	const struct allowance *spared;
	struct replacement file;

	if (!spared_has_own_address(set))
		return;
	if (!replacement_open(&file, path, 0600)) {
		vec_for_each(spared, &set->items)
			if (spared->kind == BW_ALLOW_SPARED)
				fprintf(file.stream, "%s %s\n", entry_format(&spared->entry).text,
					allowance_source(set, spared));
		if (!replacement_commit(&file, true))
			return;
	}
	say("cannot write %s: %m; until the network is up after the next boot, its gateways may not be spared",
	    path);
}
