// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/allowed_hosts.h"

#include <stdlib.h>

#include "feeds/resolve.h"
#include "policy/allowlist.h"
#include "policy/guard.h"

const struct held_list *allowed_host_find(const struct vec *lists, const char *name)
{
	AUTO_FREE char *list_name = must_printf(ALLOW_HOSTS "/%s", name);

	return held_lists_find(lists, list_name);
}

static const struct host_lookup *find_lookup(const struct vec *lookups, const char *name)
{
	const struct host_lookup *lookup;

	vec_for_each(lookup, lookups)
		if (!strcmp(lookup->name, name))
			return lookup;
	return NULL;
}

static void look_up_new(struct vec *lookups, const struct vec *names)
{
	const size_t known = lookups->count;
	const char *const *name;

	vec_for_each(name, names)
		if (!find_lookup(lookups, *name))
			snprintf(vec_push(lookups, struct host_lookup)->name,
				 CONFIG_HOST_NAME_MAX + 1, "%s", *name);
	if (lookups->count > known)
		resolve_hosts((struct host_lookup *)lookups->items + known, lookups->count - known);
}

/*
 * Fills @list from @lookup, and from @last for a family that failed. Returns NULL or the problem.
 */
static const char *add_addresses(struct list *list, const struct host_lookup *lookup,
				 const struct list *last)
{
	const char *problem = NULL;

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct resolved *found = &lookup->of[family];

		for (uint32_t i = 0; i < found->count; i++) {
			const struct bw_span host = { found->addresses[i], found->addresses[i] };
			const struct entry entry = entry_from_span(host, family);

			list_add(list, &entry, 0);
		}
		for (struct list_cursor at = { 0 }; found->problem && list_next(last, &at);) {
			if (at.entry.family == family) {
				list_add(list, &at.entry, 0);
				problem = found->problem;
			}
		}
	}
	return problem;
}

static void hold_list(struct change *change, const struct list *list, const struct held_list *last)
{
	struct held_list held = guard_describe(list);

	held.settings = (char[]){ ALLOW_FILES_SETTINGS };
	held.flags |= HELD_ALLOWANCES;
	held_lists_add(&change->next.lists, &held);
	if (!last || last->digest != held.digest || !shelf_has(&change->old.shelf, last))
		shelf_add(&change->old.shelf, held.digest, list, 0);
}

/* Returns NULL, or why the lookup failed in one family or both. */
static const char *take_lookup(struct change *change, const struct host_lookup *lookup,
			       const struct held_list *last)
{
	const struct resolved *ipv4 = &lookup->of[BW_IPV4], *ipv6 = &lookup->of[BW_IPV6];
	struct list list = { .options.allowlist = true }, before = { .path = NULL };
	const char *problem;

	if (!ipv4->count && !ipv6->count)
		return ipv4->problem ?: ipv6->problem ?: "it has no address";
	if (last)
		shelf_get(&change->old.shelf, last, &before);
	snprintf(list.name, sizeof(list.name), ALLOW_HOSTS "/%s", lookup->name);
	list.path = must_printf("allow-host %s", lookup->name);
	problem = add_addresses(&list, lookup, &before);
	*vec_push(&change->old.shelf.owned, struct list) = list;
	hold_list(change, &list, last);
	return problem;
}

static void refresh_host(struct allowed_hosts *hosts, struct change *change, const char *name,
			 const struct held_list *last, struct error *error)
{
	const struct host_lookup *lookup = find_lookup(&hosts->lookups, name);
	const char *problem = lookup ? take_lookup(change, lookup, last) : NULL;

	/* At a boot, addresses that the disk has lost must not keep the lists out. */
	if (last && !change->old.view.base && !shelf_has(&change->old.shelf, last))
		last = NULL;
	if (last && !allowed_host_find(&change->next.lists, name))
		held_lists_add(&change->next.lists, last);
	if (!problem)
		return;
	free(hosts->failure);
	hosts->failure =
		must_printf("cannot look up allow-host %s: %s; %s", name, problem,
			    last ? "its last addresses stay allowed" : "nothing is allowed for it");
	error_warn(error, "%s", hosts->failure);
	hosts->lacks_addresses |= !last;
}

void allowed_hosts_refresh(struct allowed_hosts *hosts, struct change *change, bool looks_up,
			   struct error *error)
{
	const struct vec *names = &change->next.config.allow_hosts;
	const char *const *name;

	free(hosts->failure);
	hosts->failure = NULL;
	hosts->lacks_addresses = false;
	if (looks_up)
		look_up_new(&hosts->lookups, names);
	held_lists_remove_under(&change->next.lists, ALLOW_HOSTS);
	vec_for_each(name, names)
		if (!allowed_host_find(&change->next.lists, *name))
			refresh_host(hosts, change, *name,
				     allowed_host_find(&change->old.generation.lists, *name),
				     error);
}

void allowed_hosts_take_newer(struct generation *next, const struct generation *newer)
{
	const char *const *name;

	vec_for_each(name, &next->config.allow_hosts) {
		const struct held_list *held = allowed_host_find(&newer->lists, *name);

		if (held) {
			held_lists_remove_under(&next->lists, held->name);
			held_lists_add(&next->lists, held);
		}
	}
}

void allowed_hosts_free(struct allowed_hosts *hosts)
{
	vec_free(&hosts->lookups);
	free(hosts->failure);
}
