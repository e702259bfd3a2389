// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/link.h"

#include <linux/if_ether.h>

#include "base/message.h"
#include "kernel/dispatcher.h"
#include "kernel/program.h"
#include "links/drivers.h"
#include "links/zoning.h"
#include "links/netlink.h"

struct link *links_at(const struct vec *links, uint32_t index)
{
	struct link *link;

	vec_for_each(link, links)
		if (link->index == index)
			return link;
	return NULL;
}

static void read_xdp(struct xdp_hook *xdp, const struct nlattr *nest)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested(attribute, nest) {
		const uint16_t type = mnl_attr_get_type(attribute);

		if (type == IFLA_XDP_DRV_PROG_ID)
			xdp->mode = MODE_NATIVE;
		else if (type == IFLA_XDP_SKB_PROG_ID)
			xdp->mode = MODE_GENERIC;
		else if (type == IFLA_XDP_HW_PROG_ID && !xdp->id)
			xdp->mode = MODE_OFFLOAD;
		else
			continue;
		xdp->id = mnl_attr_get_u32(attribute);
	}
}

static void read_kind(struct link *link, const struct nlattr *nest)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested(attribute, nest)
		if (mnl_attr_get_type(attribute) == IFLA_INFO_KIND)
			snprintf(link->kind, sizeof(link->kind), "%s", mnl_attr_get_str(attribute));
}

static void read_link(const struct nlmsghdr *message, void *links)
{
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	struct link *link = links_at(links, info->ifi_index) ?: vec_push(links, struct link);
	const struct nlattr *attribute;
	bool lower_is_elsewhere = false;

	*link = (struct link){ .index = info->ifi_index,
			       .type = info->ifi_type,
			       .up = info->ifi_flags & IFF_UP };
	mnl_attr_for_each(attribute, message, sizeof(*info)) {
		const uint16_t type = mnl_attr_get_type(attribute);

		if (type == IFLA_IFNAME)
			snprintf(link->name, sizeof(link->name), "%s", mnl_attr_get_str(attribute));
		else if (type == IFLA_MTU)
			link->mtu = mnl_attr_get_u32(attribute);
		else if (type == IFLA_MASTER)
			link->master = mnl_attr_get_u32(attribute);
		else if (type == IFLA_LINK)
			link->lower = mnl_attr_get_u32(attribute);
		else if (type == IFLA_LINKINFO)
			read_kind(link, attribute);
		else if (type == IFLA_XDP)
			read_xdp(&link->xdp, attribute);
		else if (type == IFLA_LINK_NETNSID)
			lower_is_elsewhere = true;
	}
	if (lower_is_elsewhere)
		link->lower = 0;
}

int links_list(struct vec *links)
{
	const struct link *link;

	if (netlink_dump(RTM_GETLINK, sizeof(struct ifinfomsg), read_link, links))
		return -1;
	vec_for_each(link, links) {
		struct link *master = link->master ? links_at(links, link->master) : NULL;

		if (master)
			master->ports++;
	}
	return 0;
}

static int identify(const struct instance *instance, uint32_t id, struct program_identity *found)
{
	if (program_identify(instance, id, found))
		return fail("cannot look at the interfaces' programs: %m; run this as root");
	return 0;
}

static int identify_xdp(const struct instance *instance, struct xdp_hook *xdp)
{
	struct program_identity found;

	if (identify(instance, xdp->id, &found))
		return -1;
	memcpy(xdp->name, found.name, sizeof(xdp->name));
	if (found.ours)
		xdp->owner = OWNER_US;
	else if (!strncmp(found.name, PROGRAM_NAME, strlen(PROGRAM_NAME)))
		xdp->owner = OWNER_OTHER_MAPS;
	else if (found.name[0])
		xdp->owner = OWNER_FOREIGN;
	return 0;
}

/* A dispatcher whose pins are out of reach stays a foreign program. */
static int identify_members(const struct instance *instance, struct link *link)
{
	uint32_t ids[DISPATCHER_PROGRAMS_MAX];
	const int count = dispatcher_members(link->index, ids);

	if (count < 0)
		return 0;
	link->xdp.shared = true;
	link->xdp.owner = OWNER_NONE;
	for (int i = 0; i < count; i++) {
		struct xdp_hook member = { .mode = link->xdp.mode, .shared = true, .id = ids[i] };

		if (identify_xdp(instance, &member))
			return -1;
		if (member.owner == OWNER_US ||
		    (member.owner == OWNER_OTHER_MAPS && !link->xdp.owner))
			link->xdp = member;
	}
	return 0;
}

static int find_our_tc_programs(const struct instance *instance, const struct vec *links)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *program;
	struct program_identity found;
	const struct link *link;

	vec_for_each(link, links)
		*vec_push(&indexes, uint32_t) = link->index;
	if (tc_read(&indexes, &programs))
		return -1;
	vec_for_each(program, &programs) {
		if (identify(instance, program->id, &found))
			return -1;
		if (found.ours)
			links_at(links, program->hook.index)->tc[program->hook.side] = *program;
	}
	return 0;
}

bool link_needs_egress_for(const struct vec *links, const struct link *link,
			   const struct bw_view *image)
{
	const struct zone_interface interface = link_zoning(links, link);

	return image_needs_egress(image, &interface);
}

static int find_egress_needs(const struct instance *instance, const struct vec *links)
{
	AUTO_MAPPED struct mapped map = { 0 };
	struct bw_view image;
	struct link *link;

	if (slot_open(instance, BW_SLOT_LISTS, &map))
		return -1;
	image = mapped_view(&map);
	vec_for_each(link, links)
		link->needs_egress = link_needs_egress_for(links, link, &image);
	return 0;
}

int links_read(const struct instance *instance, struct vec *links)
{
	struct link *link;

	if (links_list(links))
		return -1;
	if (instance->state &&
	    (find_our_tc_programs(instance, links) || find_egress_needs(instance, links)))
		return -1;
	vec_for_each(link, links) {
		if (link->xdp.id && identify_xdp(instance, &link->xdp))
			return -1;
		if (!strcmp(link->xdp.name, DISPATCHER_NAME) && identify_members(instance, link))
			return -1;
		link->owner = link->tc[TC_INGRESS].id ? OWNER_US : link->xdp.owner;
		link->mode = link->owner == link->xdp.owner ? link->xdp.mode : MODE_TC;
	}
	return 0;
}

const struct link *links_find(const struct vec *links, const char *name)
{
	const struct link *link = links_at(links, if_nametoindex(name));

	if (!link)
		say("there is no interface \"%s\"; `ip link` lists them", name);
	return link;
}

const char *link_mode_name(enum link_mode mode)
{
	static const char *const names[] = { "any", "native",	  "generic",
					     "tc",  "dispatcher", "offloaded" };

	return names[mode];
}

enum link_mode link_mode_named(const char *name)
{
	for (enum link_mode mode = MODE_NATIVE; mode < MODE_OFFLOAD; mode++)
		if (!strcmp(name, link_mode_name(mode)))
			return mode;
	return MODE_ANY;
}

bool link_is_in_mode(const struct link *link, enum link_mode mode)
{
	if (mode == MODE_DISPATCHER)
		return link->mode != MODE_TC && link->xdp.shared;
	return !mode || mode == link->mode;
}

bool link_runs_bloomwall(const struct link *link)
{
	return link->owner == OWNER_US || link->owner == OWNER_OTHER_MAPS;
}

bool link_is_kind(const struct link *link, const char *kind)
{
	return link && !strcmp(link->kind, kind);
}

bool link_is_ethernet(const struct link *link)
{
	return link_type_is_ethernet(link->type);
}

bool link_has_our_program(const struct link *link)
{
	return link->owner == OWNER_US || link->tc[TC_EGRESS].id;
}

bool link_lacks_stub(const struct link *link)
{
	return link->xdp.owner == OWNER_US && !link->xdp.shared &&
	       !strcmp(link->xdp.name, PROGRAM_POLICY_NAME);
}

bool link_loses_packets(const struct link *link)
{
	struct driver driver;

	if (link->xdp.owner != OWNER_US || link->mode != MODE_NATIVE || link->mtu <= ETH_DATA_LEN)
		return false;
	driver = ethtool_read(link->name);
	return driver_loses_packets(&driver, link->mtu);
}

const char *link_problem(const struct link *link)
{
	if (link->owner == OWNER_OTHER_MAPS && link->xdp.shared)
		return "its program is bound to other maps, so these lists do not apply; if it is not another instance's, remove it with `xdp-loader unload IFACE --id ID` and attach again";
	if (link->owner == OWNER_OTHER_MAPS)
		return "its program is bound to other maps, so these lists do not apply; if it is not another instance's, remove it with `ip link set dev IFACE xdp off` and attach again";
	if (link->xdp.owner == OWNER_US && !link_is_ethernet(link) &&
	    strcmp(link->xdp.name, PROGRAM_POLICY_NAME) != 0 &&
	    strcmp(link->xdp.name, program_stub_name(BW_HOOK_MAIN_BARE)) != 0)
		return "its link is not Ethernet, but its program expects that; run `bloomwall attach` on it";
	if (link_lacks_stub(link))
		return "its program does not follow reloads; run `bloomwall attach` on it";
	if (link_loses_packets(link))
		return "its MTU is now too large for its driver's native XDP, which loses large packets; run `bloomwall attach` on it";
	if (link->owner == OWNER_US && link->needs_egress && !link->tc[TC_EGRESS].id)
		return "it lacks the egress hook that the lists need; run `bloomwall attach` on it";
	return NULL;
}
