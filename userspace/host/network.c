// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/network.h"

#include <linux/nexthop.h>

#include "host/address.h"
#include "links/netlink.h"

#define LOOPBACK_ADDRESS "this host's local address"
/* About a millisecond's worth. */
#define FIRST_ROUTES 2000

struct walk {
	address_reader *each;
	void *context;
};

static bool is_ip(int af)
{
	return af == AF_INET || af == AF_INET6;
}

static void found(const struct walk *walk, int af, const void *bytes, const char *reason)
{
	if (bytes && is_ip(af))
		walk->each(walk->context, af, bytes, reason);
}

/* On a point-to-point link, IFA_ADDRESS is the peer and IFA_LOCAL this end. */
static void read_address(const struct nlmsghdr *message, void *walk)
{
	const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);
	const void *local = netlink_attribute(message, sizeof(*info), IFA_LOCAL);
	const void *peer = netlink_attribute(message, sizeof(*info), IFA_ADDRESS);

	found(walk, info->ifa_family, local ?: peer,
	      info->ifa_scope >= RT_SCOPE_LINK ? LOOPBACK_ADDRESS : OWN_ADDRESS);
	found(walk, info->ifa_family, peer, NEXT_HOP);
}

int network_addresses(address_reader *each, void *context, struct error *error)
{
	return netlink_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_address,
			    &(struct walk){ each, context }, error);
}

/* The kernel takes the last address of a subnet as one, whether or not another is stated. */
static void read_broadcast(const struct nlmsghdr *message, void *walk)
{
	const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);
	const in_addr_t *address = netlink_attribute(message, sizeof(*info), IFA_ADDRESS);

	if (info->ifa_family != AF_INET || info->ifa_scope == RT_SCOPE_HOST)
		return;
	found(walk, AF_INET, netlink_attribute(message, sizeof(*info), IFA_BROADCAST),
	      BROADCAST_ADDRESS);
	if (address && info->ifa_prefixlen < 31)
		found(walk, AF_INET,
		      &(in_addr_t){ *address | htonl(UINT32_MAX >> info->ifa_prefixlen) },
		      BROADCAST_ADDRESS);
}

int network_broadcasts(address_reader *each, void *context, struct error *error)
{
	return netlink_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_broadcast,
			    &(struct walk){ each, context }, error);
}

static void read_gateways(const struct walk *walk, int af, const void *attributes, size_t size)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(attributes, size) {
		const struct rtnexthop *hop = mnl_attr_get_payload(attr);
		const struct rtvia *via = mnl_attr_get_payload(attr);
		int left = mnl_attr_get_payload_len(attr);

		if (mnl_attr_get_type(attr) == RTA_GATEWAY)
			found(walk, af, mnl_attr_get_payload(attr), NEXT_HOP);
		else if (mnl_attr_get_type(attr) == RTA_VIA)
			found(walk, via->rtvia_family, via->rtvia_addr, NEXT_HOP);
		else if (mnl_attr_get_type(attr) == RTA_MULTIPATH)
			for (; left >= (int)sizeof(*hop) && RTNH_OK(hop, left);
			     left -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop))
				read_gateways(walk, af, RTNH_DATA(hop),
					      hop->rtnh_len - sizeof(*hop));
	}
}

static void read_route(const struct nlmsghdr *message, void *walk)
{
	const struct rtmsg *info = mnl_nlmsg_get_payload(message);

	read_gateways(walk, info->rtm_family, mnl_nlmsg_get_payload_offset(message, sizeof(*info)),
		      mnl_nlmsg_get_payload_len(message) - sizeof(*info));
}

static void read_next_hop(const struct nlmsghdr *message, void *walk)
{
	const struct nhmsg *info = mnl_nlmsg_get_payload(message);

	found(walk, info->nh_family, netlink_attribute(message, sizeof(*info), NHA_GATEWAY),
	      NEXT_HOP);
}

static int read_routes(int af, bool all, struct walk *walk, struct error *error)
{
	return netlink_ask(
		&(struct netlink_question){ .type = RTM_GETROUTE,
					    .header = &(struct rtmsg){ .rtm_family = af },
					    .header_bytes = sizeof(struct rtmsg),
					    .most = all ? 0 : FIRST_ROUTES,
					    .each = read_route,
					    .context = walk },
		error);
}

int network_next_hops(bool all, address_reader *each, void *context, struct error *error)
{
	struct walk walk = { each, context };
	int ipv4, ipv6;

	if (netlink_dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), read_next_hop, &walk, error))
		return -1;
	ipv4 = read_routes(AF_INET, all, &walk, error);
	ipv6 = read_routes(AF_INET6, all, &walk, error);
	if (ipv4 < 0 || ipv6 < 0)
		return -1;
	return ipv4 || ipv6 ? ROUTES_LEFT_OUT : 0;
}

static void read_neighbour(const struct nlmsghdr *message, void *walk)
{
	const struct ndmsg *info = mnl_nlmsg_get_payload(message);

	if (info->ndm_type != RTN_MULTICAST && info->ndm_type != RTN_BROADCAST)
		found(walk, info->ndm_family, netlink_attribute(message, sizeof(*info), NDA_DST),
		      NULL);
}

/* By family, or a bridge's whole forwarding table would come too. */
static int read_neighbours(int af, struct walk *walk, struct error *error)
{
	const struct ndmsg header = { .ndm_family = af };

	return netlink_dump_matching(RTM_GETNEIGH, &header, sizeof(header), read_neighbour, walk,
				     error);
}

int network_neighbours(address_reader *each, void *context, struct error *error)
{
	struct walk walk = { each, context };

	if (read_neighbours(AF_INET, &walk, error))
		return -1;
	return read_neighbours(AF_INET6, &walk, error);
}

static void add_prefix(struct vec *entries, int af, const void *bytes, unsigned int length)
{
	const struct bw_addr addr = addr_of(af, bytes);

	*vec_push(entries, struct entry) =
		entry_from_span(prefix_span(&addr, length, family_of(af)), family_of(af));
}

static void read_prefix(const struct nlmsghdr *message, void *entries)
{
	const struct ifaddrmsg *info = mnl_nlmsg_get_payload(message);
	const void *address = netlink_attribute(message, sizeof(*info), IFA_ADDRESS);

	if (address && is_ip(info->ifa_family))
		add_prefix(entries, info->ifa_family, address, info->ifa_prefixlen);
}

static void add_neighbour(void *entries, int af, const void *bytes, const char *reason)
{
	(void)reason;
	add_prefix(entries, af, bytes, family_bits(family_of(af)));
}

int network_on_link(struct vec *entries, struct error *error)
{
	if (netlink_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_prefix, entries, error))
		return -1;
	return network_neighbours(add_neighbour, entries, error);
}
