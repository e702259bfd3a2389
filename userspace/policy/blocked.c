// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/blocked.h"

#include "bans/live_search.h"
#include "image/allow.h"
#include "image/edges.h"
#include "lists/local.h"
#include "policy/in_force.h"

struct loaded {
	struct in_force policy;
	struct mapped live;
};

static void loaded_close(struct loaded *loaded)
{
	in_force_close(&loaded->policy);
	mapped_close(&loaded->live);
}

#define AUTO_LOADED __attribute__((cleanup(loaded_close)))

static int loaded_open(struct loaded *loaded, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_READ, error) ||
	    in_force_open(&loaded->policy, &instance, error))
		return -1;
	if (!loaded->policy.view.base)
		generation_free(&loaded->policy.generation);
	return slot_open(&instance, BW_SLOT_LIVE, &loaded->live, error);
}

static int get_entries(struct loaded *loaded, const struct held_list *held, struct list *list,
		       struct error *error)
{
	if (shelf_get(&loaded->policy.shelf, held, list))
		return 0;
	return error_fail(
		error,
		"the entries of %s are not on record: it came from a filter file, or its file was lost; load it again from its source",
		held->name);
}

static void add_list(struct blocked *blocked, const struct list *list)
{
	blocked->left_out += list->items[ITEM_TEXT].count;
	for (struct list_cursor at = { 0 }; list_next(list, &at);) {
		struct bw_span pieces[LOCAL_BLOCKS + 1];
		struct entry entry = at.entry;
		unsigned int count;

		if (entry.scope.protocol) {
			blocked->left_out++;
			continue;
		}
		count = local_cut(&entry.src, entry.family,
				  local_touch(&entry.src, entry.family, &list->options).spared,
				  pieces);
		for (unsigned int i = 0; i < count; i++)
			spans_add(&blocked->spans[entry.family], &pieces[i]);
	}
}

static void merge(struct blocked *blocked)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		spans_merge(&blocked->spans[family]);
}

static int add_named(struct blocked *blocked, struct loaded *loaded, const char *name,
		     struct error *error)
{
	const struct held_list *held;
	bool found = false;

	vec_for_each(held, &loaded->policy.generation.lists) {
		struct list list;

		if (!held_is_in_image(held) || !name_is_under(held->name, name))
			continue;
		if (get_entries(loaded, held, &list, error))
			return -1;
		add_list(blocked, &list);
		found = true;
	}
	if (!found)
		return error_fail(
			error, "no list \"%s\" is in force; `bloomwall status` names them", name);
	return 0;
}

int blocked_by_lists(struct blocked *blocked, const char *const *names, size_t count,
		     struct error *error)
{
	AUTO_LOADED struct loaded loaded = { 0 };

	if (loaded_open(&loaded, error))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (add_named(blocked, &loaded, names[i], error))
			return -1;
	merge(blocked);
	return 0;
}

/* An allowlist's entries are among the allowances. */
static void add_list_edges(struct edges *edges, const struct list *list, struct blocked *blocked)
{
	const struct bw_exempt *exempt = &list->options.exempt;

	if (list->options.allowlist)
		return;
	if (list->options.port_count) {
		blocked->left_out += list_count(list);
		return;
	}
	blocked->left_out += list->items[ITEM_TEXT].count;
	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		blocked->left_out += !edges_add_entry(edges, &at.entry);
	for (uint32_t i = 0; i < exempt->count; i++)
		edges_add(edges, &exempt->range[i].span, exempt->range[i].family);
}

int blocked_now(struct blocked *blocked, struct error *error)
{
	AUTO_ALLOWANCES struct allowances allowances = { 0 };
	AUTO_LOADED struct loaded loaded = { 0 };
	AUTO_EDGES struct edges edges = { 0 };
	const struct allowance *allowance;
	const struct held_list *held;
	struct bw_filter filter = { 0 };
	struct ban ban;

	if (loaded_open(&loaded, error))
		return -1;
	vec_for_each(held, &loaded.policy.generation.lists) {
		struct list list;

		if (!held_is_in_image(held))
			continue;
		if (get_entries(&loaded, held, &list, error))
			return -1;
		add_list_edges(&edges, &list, blocked);
	}
	for (uint32_t at = 0; live_table_next(loaded.live.base, &at, &ban);)
		blocked->left_out +=
			!edges_add_entry(&edges, &ban.entry) && ban.list == BW_LIVE_BAN;
	allowances_read(&allowances, &loaded.policy.view, BW_ALLOW_LISTED);
	allowances_read(&allowances, &loaded.policy.view, BW_ALLOW_SPARED);
	vec_for_each(allowance, &allowances.items)
		edges_add_entry(&edges, &allowance->entry);

	filter.slot[BW_SLOT_LISTS] = loaded.policy.view;
	filter.slot[BW_SLOT_LIVE] = mapped_view(&loaded.live);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		edges_find_blocked(&edges, &filter, &blocked->spans[family]);
	return 0;
}

void blocked_free(struct blocked *blocked)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		spans_free(&blocked->spans[family]);
}
