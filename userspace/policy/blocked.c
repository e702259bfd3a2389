// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/blocked.h"

#include "bans/live_search.h"
#include "base/message.h"
#include "image/edges.h"
#include "lists/local.h"
#include "policy/change.h"

struct loaded {
	struct in_force policy;
	struct saved_lists saved;
	struct mapped live;
};

static void loaded_close(struct loaded *loaded)
{
	in_force_close(&loaded->policy);
	saved_lists_close(&loaded->saved);
	mapped_close(&loaded->live);
}

#define AUTO_LOADED __attribute__((cleanup(loaded_close)))

static int loaded_open(struct loaded *loaded)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_READ) || in_force_open(&loaded->policy, &instance))
		return -1;
	saved_lists_open_seed(&loaded->saved, loaded->policy.manifest.head.seed);
	return slot_open(&instance, BW_SLOT_LIVE, &loaded->live);
}

static const struct list *entries_of(const struct loaded *loaded, const struct list_facts *facts)
{
	const struct list *list = saved_lists_find_whole(&loaded->saved, facts);

	if (!list)
		say("the entries of %s are not on record: it came from a filter file, is approximate, or the disk was full; load it again from its own file",
		    facts->name);
	return list;
}

static void add_list(struct blocked *blocked, const struct list *list)
{
	blocked->left_out += list->items[SHAPE_TEXT].count;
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

static int add_named(struct blocked *blocked, const struct loaded *loaded, const char *name)
{
	const struct list_facts *facts;
	bool found = false;

	vec_for_each(facts, &loaded->policy.manifest.lists) {
		const struct list *list;

		if (facts->flags & FACTS_LEFT_OUT || !name_is_under(facts->name, name))
			continue;
		list = entries_of(loaded, facts);
		if (!list)
			return -1;
		add_list(blocked, list);
		found = true;
	}
	return found ? 0 : fail("no list \"%s\" is in force; `bloomwall status` names them", name);
}

int blocked_by_lists(struct blocked *blocked, const char *const *names, size_t count)
{
	AUTO_LOADED struct loaded loaded = { 0 };

	if (loaded_open(&loaded))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (add_named(blocked, &loaded, names[i]))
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
	blocked->left_out += list->items[SHAPE_TEXT].count;
	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		blocked->left_out += !edges_add_entry(edges, &at.entry);
	for (uint32_t i = 0; i < exempt->count; i++)
		edges_add(edges, &exempt->range[i].span, exempt->range[i].family);
}

int blocked_now(struct blocked *blocked)
{
	AUTO_ALLOWANCES struct allowances allowances = { 0 };
	AUTO_LOADED struct loaded loaded = { 0 };
	AUTO_EDGES struct edges edges = { 0 };
	const struct allowance *allowance;
	const struct list_facts *facts;
	struct bw_filter filter = { 0 };
	struct ban ban;

	if (loaded_open(&loaded))
		return -1;
	vec_for_each(facts, &loaded.policy.manifest.lists) {
		const struct list *list;

		if (facts->flags & FACTS_LEFT_OUT)
			continue;
		list = entries_of(&loaded, facts);
		if (!list)
			return -1;
		add_list_edges(&edges, list, blocked);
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
