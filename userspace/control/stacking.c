// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/stacking.h"

#include <string.h>

#include "base/message.h"

#define NAMES_SHOWN 8

static bool is(const struct link *link, const char *kind)
{
	return link && !strcmp(link->kind, kind);
}

static bool has_bloomwall(const struct link *link)
{
	return link->owner == OWNER_US || link->owner == OWNER_OTHER_MAPS;
}

/* The names of @master's ports that run no Bloomwall, apart from @skip; NULL if there are none. */
static char *open_ports(const struct vec *links, uint32_t master, uint32_t skip)
{
	const struct link *port;
	char *names = NULL;
	size_t count = 0;

	vec_for_each(port, links) {
		AUTO_FREE char *before = NULL;

		if (port->master != master || port->index == skip || has_bloomwall(port) ||
		    count > NAMES_SHOWN)
			continue;
		before = names;
		names = must_printf("%s%s%s", before ?: "", before ? ", " : "",
				    count++ < NAMES_SHOWN ? port->name : "...");
	}
	return names;
}

static void explain_bridge(const struct vec *links, const struct link *bridge)
{
	AUTO_FREE char *ports = open_ports(links, bridge->index, 0);

	say("%s is a bridge, where XDP sees only the frames that go up to this host; to filter what it forwards too, attach to the port on which that arrives%s%s",
	    bridge->name, ports ? ": " : "", ports ?: "");
}

static int explain_member(const struct vec *links, const struct link *member,
			  const struct link *bond)
{
	AUTO_FREE char *others = open_ports(links, bond->index, member->index);

	if (has_bloomwall(bond) && !has_bloomwall(member))
		return fail("%s is a member of %s, where Bloomwall already sees its packets",
			    member->name, bond->name);
	if (others)
		say("%s is one member of %s, and what arrives on %s is not filtered; attach to %s to cover them all",
		    member->name, bond->name, others, bond->name);
	return 0;
}

int stacking_explain(const struct link *link)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *master, *lower;

	if (!link->master && !stacking_wants_generic(link))
		return 0;
	if (links_read(&(struct instance){ 0 }, &links))
		return -1;
	master = links_at(&links, link->master);
	lower = links_at(&links, link->lower);
	if (is(link, "bridge"))
		explain_bridge(&links, link);
	else if (is(link, "vlan") && lower)
		say("%s is a VLAN, which has only the slower generic mode; attach to %s to filter all of its VLANs as the packets arrive",
		    link->name, lower->name);
	else if (is(link, "bond") && !link->ports && !link->program_id)
		say("%s has no members yet, and in native mode it would turn away any that lacks native XDP",
		    link->name);
	return is(master, "bond") ? explain_member(&links, link, master) : 0;
}

bool stacking_wants_generic(const struct link *link)
{
	return is(link, "bridge") || is(link, "vlan") || (is(link, "bond") && !link->ports);
}
