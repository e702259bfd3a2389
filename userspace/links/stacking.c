// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/stacking.h"

#define NAMES_SHOWN 8

/* The names of @master's ports that run no Bloomwall, apart from @skip; NULL if there are none. */
static char *open_ports(const struct vec *links, uint32_t master, uint32_t skip)
{
	const struct link *port;
	char *names = NULL;
	size_t count = 0;

	vec_for_each(port, links)
		if (port->master == master && port->index != skip && !link_runs_bloomwall(port) &&
		    count <= NAMES_SHOWN)
			must_append(&names, "%s%s", names ? ", " : "",
				    count++ < NAMES_SHOWN ? port->name : "...");
	return names;
}

static void explain_bridge(const struct vec *links, const struct link *bridge, struct error *error)
{
	AUTO_FREE char *ports = open_ports(links, bridge->index, 0);

	error_warn(
		error,
		"%s is a bridge, where a filter sees only the frames that go up to this host; to filter what it forwards too, attach to the port on which that arrives%s%s",
		bridge->name, ports ? ": " : "", ports ?: "");
}

static int explain_bond_port(const struct vec *links, const struct link *port,
			     const struct link *bond, struct error *error)
{
	AUTO_FREE char *others = open_ports(links, bond->index, port->index);

	if (link_runs_bloomwall(bond) && !link_runs_bloomwall(port))
		return error_fail(error,
				  "%s is a member of %s, where Bloomwall already sees its packets",
				  port->name, bond->name);
	if (others)
		error_warn(
			error,
			"%s is one member of %s, and what arrives on %s is not filtered; attach to %s to cover them all",
			port->name, bond->name, others, bond->name);
	return 0;
}

bool stacking_lies_on(const struct link *upper, const struct link *lower)
{
	return upper->lower == lower->index || lower->master == upper->index;
}

static int check_lower_links(const struct vec *links, const struct link *link, struct error *error)
{
	const struct link *lower;

	vec_for_each(lower, links)
		if (link_runs_bloomwall(lower) && lower->mode != MODE_TC &&
		    stacking_lies_on(link, lower))
			return error_fail(
				error,
				"%s lies on %s, which runs Bloomwall, and the kernel would then refuse to replace or detach that; attach to one of the two, or use tc mode here",
				link->name, lower->name);
	return 0;
}

int stacking_explain(const struct vec *links, const struct link *link, enum link_mode mode,
		     struct error *error)
{
	const bool insists_on_xdp = mode && mode != MODE_TC && !link->xdp.id;
	const struct link *master = links_at(links, link->master);
	const struct link *lower = links_at(links, link->lower);

	if (insists_on_xdp && check_lower_links(links, link, error))
		return -1;
	if (link_is_kind(link, "bridge"))
		explain_bridge(links, link, error);
	else if (link_is_kind(link, "vlan") && lower)
		error_warn(
			error,
			"%s is a VLAN, which has no native XDP; attach to %s to filter all of its VLANs as the packets arrive",
			link->name, lower->name);
	else if (link_is_kind(link, "bond") && !link->ports && link->owner == OWNER_NONE)
		error_warn(
			error,
			"%s has no members yet, and in native mode it would turn away any that lacks native XDP",
			link->name);
	return link_is_kind(master, "bond") ? explain_bond_port(links, link, master, error) : 0;
}

bool stacking_wants_tc(const struct link *link)
{
	return link_is_kind(link, "bridge") || link_is_kind(link, "vlan") ||
	       (link_is_kind(link, "bond") && !link->ports);
}
