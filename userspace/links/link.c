// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/link.h"

#include "base/message.h"
#include "kernel/dispatcher.h"
#include "links/netlink.h"
#include "kernel/program.h"

struct link *links_at(const struct vec *links, uint32_t index)
{
	struct link *link;

	vec_for_each(link, links)
		if (link->index == index)
			return link;
	return NULL;
}

static void read_xdp(struct link *link, const struct nlattr *nest)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested(attribute, nest) {
		const uint16_t type = mnl_attr_get_type(attribute);

		if (type == IFLA_XDP_DRV_PROG_ID)
			link->mode = MODE_NATIVE;
		else if (type == IFLA_XDP_SKB_PROG_ID)
			link->mode = MODE_GENERIC;
		else if (type == IFLA_XDP_HW_PROG_ID && !link->program_id)
			link->mode = MODE_OFFLOAD;
		else
			continue;
		link->program_id = mnl_attr_get_u32(attribute);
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

	*link = (struct link){ .index = info->ifi_index, .type = info->ifi_type };
	mnl_attr_for_each(attribute, message, sizeof(*info)) {
		const uint16_t type = mnl_attr_get_type(attribute);

		if (type == IFLA_IFNAME)
			snprintf(link->name, sizeof(link->name), "%s", mnl_attr_get_str(attribute));
		else if (type == IFLA_MASTER)
			link->master = mnl_attr_get_u32(attribute);
		else if (type == IFLA_LINK)
			link->lower = mnl_attr_get_u32(attribute);
		else if (type == IFLA_LINKINFO)
			read_kind(link, attribute);
		else if (type == IFLA_XDP)
			read_xdp(link, attribute);
		else if (type == IFLA_LINK_NETNSID)
			lower_is_elsewhere = true;
	}
	if (lower_is_elsewhere)
		link->lower = 0;
}

static int identify(struct link *link, const struct instance *instance)
{
	struct program_identity found;

	if (program_identify(instance, link->program_id, &found))
		return fail("cannot look at the XDP program on %s: %m; run this as root",
			    link->name);
	memcpy(link->program, found.name, sizeof(link->program));
	if (found.ours)
		link->owner = OWNER_US;
	else if (!strncmp(found.name, PROGRAM_NAME, strlen(PROGRAM_NAME)))
		link->owner = OWNER_OTHER_MAPS;
	else if (found.name[0])
		link->owner = OWNER_FOREIGN;
	return 0;
}

/* A dispatcher whose pins are out of reach stays a foreign program. */
static int identify_members(struct link *link, const struct instance *instance)
{
	uint32_t ids[DISPATCHER_PROGRAMS_MAX];
	const int count = dispatcher_members(link->index, ids);

	if (count < 0)
		return 0;
	link->shared = true;
	link->owner = OWNER_NONE;
	for (int i = 0; i < count; i++) {
		struct link member = *link;

		member.program_id = ids[i];
		member.owner = OWNER_NONE;
		if (identify(&member, instance))
			return -1;
		if (member.owner == OWNER_US || (member.owner == OWNER_OTHER_MAPS && !link->owner))
			*link = member;
	}
	return 0;
}

int links_read(const struct instance *instance, struct vec *links)
{
	struct link *link;

	if (netlink_dump(RTM_GETLINK, sizeof(struct ifinfomsg), read_link, links))
		return -1;
	vec_for_each(link, links) {
		struct link *master = link->master ? links_at(links, link->master) : NULL;

		if (master)
			master->ports++;
		if (link->program_id && identify(link, instance))
			return -1;
		if (!strcmp(link->program, DISPATCHER_NAME) && identify_members(link, instance))
			return -1;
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
	static const char *const names[] = { "any", "native", "generic", "offloaded" };

	return names[mode];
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

const char *link_problem(const struct link *link)
{
	if (link->owner == OWNER_OTHER_MAPS && link->shared)
		return "its program is bound to other maps, so these lists do not apply; if it is not another instance's, remove it with `xdp-loader unload IFACE --id ID` and attach again";
	if (link->owner == OWNER_OTHER_MAPS)
		return "its program is bound to other maps, so these lists do not apply; if it is not another instance's, remove it with `ip link set dev IFACE xdp off` and attach again";
	if (link->owner == OWNER_US && !link_is_ethernet(link) &&
	    strcmp(link->program, PROGRAM_POLICY_NAME) != 0 &&
	    strcmp(link->program, program_stub_name(BW_HOOK_MAIN_BARE)) != 0)
		return "its link is not Ethernet, but its program expects that; run `bloomwall attach` on it";
	return NULL;
}
