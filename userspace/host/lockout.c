// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/lockout.h"

#include <sys/param.h>

#include "host/mosh.h"
#include "host/spared.h"
#include "host/ssh_clients.h"
#include "kernel/slot.h"
#include "lists/syntax.h"

/* Stands for the port that a client picks at random. A ban on a few of those does no harm. */
#define ANY_PORT 0
#define RANDOM_PORT_FIRST 32768
#define RANDOM_PORTS_HARMLESS 256
#define COMPARISONS_MAX 50000000

#define NTP_PORT 123
#define USE_INBOUND_LIST "a list loaded with --inbound lets replies in"

/* What keeps a host on the network, its clock right, and its feeds and packages coming. */
static const struct service {
	const char *name;
	uint32_t protocol;
	uint16_t src_port;
	uint16_t dst_port;
} services[] = {
	{ "DNS replies", BW_UDP, 53, ANY_PORT },   { "DNS replies", BW_TCP, 53, ANY_PORT },
	{ "DNS replies", BW_TCP, 853, ANY_PORT },  { "BGP sessions", BW_TCP, 179, ANY_PORT },
	{ "BGP sessions", BW_TCP, ANY_PORT, 179 }, { "NTP replies", BW_UDP, NTP_PORT, ANY_PORT },
	{ "downloads", BW_TCP, 80, ANY_PORT },	   { "downloads", BW_TCP, 443, ANY_PORT },
};

int lockout_open(struct lockout *lockout, const struct instance *instance, struct error *error)
{
	AUTO_ALLOWANCES struct allowances at_load = { 0 };
	AUTO_MAPPED struct mapped lists = { 0 };
	const int found = spared_collect(&lockout->spared, false, error);
	const struct allowance *host;
	struct bw_view view;

	if (found < 0 || slot_open(instance, BW_SLOT_LISTS, &lists, error))
		return -1;
	view = mapped_view(&lists);
	if (!spared_has_own_address(&lockout->spared))
		allowances_read(&lockout->spared, &view, BW_ALLOW_SPARED);
	spared_keep_unseen(&lockout->spared, &view);
	if (found != ROUTES_LEFT_OUT)
		return 0;
	allowances_read(&at_load, &view, BW_ALLOW_SPARED);
	vec_for_each(host, &at_load.items)
		*vec_push(&lockout->on_link, struct entry) = host->entry;
	return network_on_link(&lockout->on_link, error);
}

/* Past COMPARISONS_MAX, reading all the routes is the cheaper way to know. */
static bool may_hold_next_hop(struct lockout *lockout, const struct entry *entry)
{
	const struct entry *near;

	lockout->comparisons += lockout->on_link.count;
	vec_for_each(near, &lockout->on_link)
		if (lockout->comparisons > COMPARISONS_MAX ||
		    (entry_has_family(entry, near->family) &&
		     span_overlaps(&entry->src, &near->src)))
			return true;
	return false;
}

static bool ports_hit(uint16_t first, uint16_t last, uint16_t port)
{
	if (port == ANY_PORT)
		return last - MAX(first, RANDOM_PORT_FIRST) >= RANDOM_PORTS_HARMLESS;
	return first <= port && port <= last;
}

static bool scope_hits(const struct bw_scope *scope, uint32_t protocol, uint16_t src_port,
		       uint16_t dst_port)
{
	return scope->protocol == protocol &&
	       ports_hit(scope->src_port_first, scope->src_port_last, src_port) &&
	       ports_hit(scope->dst_port_first, scope->dst_port_last, dst_port);
}

/* The session that is open counts, and so does the next one, from another port. */
static char *find_login(struct lockout *lockout, const struct entry *entry, struct error *error)
{
	const struct bw_flow *login;
	const uint16_t *port;

	if (!lockout->knows_logins) {
		ssh_clients_find(&lockout->logins, error);
		mosh_find_ports(&lockout->mosh_ports);
		lockout->knows_logins = true;
	}
	vec_for_each(port, &lockout->mosh_ports)
		if (scope_hits(&entry->scope, BW_UDP, ANY_PORT, *port))
			return must_printf("it would cut off the mosh session on udp/%u", *port);
	vec_for_each(login, &lockout->logins) {
		const struct entry client = entry_from_flow(login);

		if (entry_has_family(entry, login->family) &&
		    (scope_hits(&entry->scope, BW_TCP, login->src_port, login->dst_port) ||
		     scope_hits(&entry->scope, BW_TCP, ANY_PORT, login->dst_port)))
			return must_printf("it would cut off %s, " SSH_CLIENT_REASON,
					   entry_format(&client).text);
	}
	return NULL;
}

static char *find_service(const struct entry *entry)
{
	for (const struct service *s = services; s < services + ARRAY_SIZE(services); s++)
		if (scope_hits(&entry->scope, s->protocol, s->src_port, s->dst_port))
			return must_printf("it would drop this host's %s%s", s->name,
					   s->dst_port == ANY_PORT ? " (" USE_INBOUND_LIST ")" :
								     "");
	return NULL;
}

bool lockout_goes_by_ports(const struct entry *entry)
{
	return entry->scope.protocol && !span_prefix_length(&entry->src, entry->family);
}

/* A client asks from a port that it picks at random, but for ntpd, which asks from its own. */
const char *lockout_caution(const struct entry *entry)
{
	const struct bw_scope *scope = &entry->scope;

	if (!lockout_goes_by_ports(entry))
		return NULL;
	if (ports_hit(scope->dst_port_first, scope->dst_port_last, ANY_PORT))
		return "also drops the replies to what this host asks of those ports; " USE_INBOUND_LIST;
	if (scope_hits(scope, BW_UDP, NTP_PORT, NTP_PORT))
		return "also drops the replies to an ntpd on this host; " USE_INBOUND_LIST;
	return NULL;
}

char *lockout_objection(struct lockout *lockout, const struct entry *entry, struct error *error)
{
	const struct allowance *host;

	if (lockout_goes_by_ports(entry))
		return find_login(lockout, entry, error) ?: find_service(entry);
	host = allowances_inside(&lockout->spared, entry);
	if (!host && may_hold_next_hop(lockout, entry)) {
		if (spared_collect(&lockout->spared, true, error))
			return must(strdup("it may be a next hop"));
		vec_free(&lockout->on_link);
		host = allowances_inside(&lockout->spared, entry);
	}
	if (!host)
		return NULL;
	return must_printf("%s is %s", entry_format(&host->entry).text,
			   allowance_source(&lockout->spared, host));
}

void lockout_close(struct lockout *lockout)
{
	allowances_free(&lockout->spared);
	vec_free(&lockout->logins);
	vec_free(&lockout->mosh_ports);
	vec_free(&lockout->on_link);
}
