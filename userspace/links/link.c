// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/link.h"

#include <linux/if_ether.h>
#define entry hsearch_entry /* it has a struct of that name too */
#include <search.h>
#undef entry
#include <stdlib.h>

#include "constants.h"
#include "links/drivers.h"
#include "links/netlink.h"

static int by_index(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return (a->index > b->index) - (a->index < b->index);
}

struct link *links_at(const struct vec *links, uint32_t index)
{
	if (!links->count)
		return NULL;
	return bsearch(&(struct link){ .index = index }, links->items, links->count,
		       sizeof(struct link), by_index);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(left, right);
}

const char *link_names_keep(const char *names)
{
	static void *kept;
	const char *const *found = tfind(names, &kept, by_text);

	if (!found)
		found = must(tsearch(must(strdup(names)), &kept, by_text));
	return *found;
}

static void read_alternative_names(char **names, const struct nlattr *nest)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested(attribute, nest)
		if (mnl_attr_get_type(attribute) == IFLA_ALT_IFNAME)
			must_append(names, " %s", mnl_attr_get_str(attribute));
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

/* Other kinds name a peer or a route as their link. */
static bool is_carried(const struct link *link)
{
	static const char *const kinds[] = { "vlan",   "macvlan", "macvtap",
					     "ipvlan", "ipvtap",  "macsec" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (link_is_kind(link, kinds[i]))
			return true;
	return false;
}

static void read_link(const struct nlmsghdr *message, void *links)
{
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	struct link *link = vec_push(links, struct link);
	AUTO_FREE char *alternatives = NULL, *names = NULL;
	const struct nlattr *attribute;
	bool lower_is_elsewhere = false;

	*link = (struct link){ .index = info->ifi_index,
			       .type = info->ifi_type,
			       .up = info->ifi_flags & IFF_UP };
	mnl_attr_for_each(attribute, message, sizeof(*info)) {
		const uint16_t type = mnl_attr_get_type(attribute);

		if (type == IFLA_IFNAME)
			snprintf(link->name, sizeof(link->name), "%s", mnl_attr_get_str(attribute));
		else if (type == IFLA_PROP_LIST)
			read_alternative_names(&alternatives, attribute);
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
	if (lower_is_elsewhere || !is_carried(link))
		link->lower = 0;
	names = must_printf("%s%s", link->name, alternatives ?: "");
	link->names = link_names_keep(names);
}

/* A dump that was interrupted names an interface several times. */
static void sort_and_merge(struct vec *links)
{
	struct link *all = links->items;
	size_t count = 0;

	qsort(all, links->count, sizeof(*all), by_index);
	for (size_t i = 0; i < links->count; i++)
		if (i + 1 == links->count || all[i].index != all[i + 1].index)
			all[count++] = all[i];
	links->count = count;
}

int links_list(struct vec *links, struct error *error)
{
	const struct link *link;

	if (netlink_dump(RTM_GETLINK, sizeof(struct ifinfomsg), read_link, links, error))
		return -1;
	sort_and_merge(links);
	vec_for_each(link, links) {
		struct link *master = link->master ? links_at(links, link->master) : NULL;

		if (master)
			master->ports++;
	}
	return 0;
}

bool interface_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

bool link_has_name(const struct link *link, const char *name)
{
	const size_t length = strlen(name);

	for (const char *at = link->names; length && (at = strstr(at, name)); at++)
		if ((at == link->names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

const struct link *links_named(const struct vec *links, const char *name)
{
	const struct link *link;

	vec_for_each(link, links)
		if (link_has_name(link, name))
			return link;
	return NULL;
}

const struct link *links_find(const struct vec *links, const char *name, struct error *error)
{
	const struct link *link = links_named(links, name);

	if (!link)
		error_set(error, "there is no interface \"%s\"; `ip link` lists them", name);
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

bool link_is_gone(const struct link *link)
{
	char name[IF_NAMESIZE];

	return !if_indextoname(link->index, name);
}

bool link_has_our_program(const struct link *link)
{
	return link->owner == OWNER_US || link->tc[TC_EGRESS].count;
}

const struct program_identity *link_program(const struct link *link)
{
	return link->mode == MODE_TC ? &link->tc[TC_INGRESS].program : &link->xdp.program;
}

bool link_is_attached(const struct link *link)
{
	return link->owner == OWNER_US && !link_program(link)->orphaned;
}

bool link_lacks_dispatcher(const struct link *link)
{
	return link->xdp.owner == OWNER_US && !link->xdp.shared &&
	       link->xdp.program.sequence == BW_SEQUENCE_NEVER;
}

bool link_loses_packets(const struct link *link)
{
	struct driver driver;

	if (link->xdp.owner != OWNER_US || link->mode != MODE_NATIVE || link->mtu <= ETH_DATA_LEN)
		return false;
	driver = ethtool_read_name(link->name);
	return driver_loses_packets(&driver, link->mtu);
}

static const char *order_problem(const struct tc_attachment *attachment)
{
	if (attachment->is_stuck)
		return "a tc filter of another kind has priority 1, so it runs first and can keep packets from the lists; give it a later priority";
	if (attachment->is_behind)
		return "another tc program runs first, and can keep packets from the lists; run `bloomwall attach` on it";
	return NULL;
}

const char *link_problem(const struct link *link)
{
	const struct program_identity *program = link_program(link);

	if (link->owner == OWNER_OTHER_MAPS)
		return "its program is another instance's, so these lists do not apply; detach it with its own BLOOMWALL_PIN_DIR";
	if (link->owner != OWNER_US)
		return NULL;
	if (program->orphaned)
		return "the pins of its program are gone, so it follows no change; run `bloomwall attach` or `bloomwall detach` on it";
	if (!link_is_ethernet(link) && !program->sequence)
		return "its link is not Ethernet, but its program expects that; run `bloomwall attach` on it";
	if (link_lacks_dispatcher(link))
		return "its program does not follow reloads; run `bloomwall attach` on it";
	if (link_loses_packets(link))
		return "its MTU is now too large for its driver's native XDP, which loses large packets; run `bloomwall attach` on it";
	if (link->mode != MODE_TC && link->xdp.is_behind)
		return "an earlier program of its dispatcher keeps what it passes from the lists; load that one with XDP_PASS among its actions";
	if (link->mode == MODE_TC && link->tc[TC_INGRESS].is_behind)
		return order_problem(&link->tc[TC_INGRESS]);
	if (!link->needs_egress)
		return NULL;
	if (!link->tc[TC_EGRESS].count)
		return "it lacks the egress hook that the lists need; run `bloomwall attach` on it";
	return order_problem(&link->tc[TC_EGRESS]);
}
