// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/blocked.h"

#include "bans/live_search.h"
#include "base/message.h"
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

static void add_entry(struct blocked *blocked, const struct entry *entry)
{
	if (entry->scope.protocol)
		blocked->left_out++;
	else
		spans_add(&blocked->spans[entry->family], &entry->src);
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

/* Frees @holes. */
static void subtract(struct blocked *blocked, struct blocked *holes)
{
	merge(blocked);
	merge(holes);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		AUTO_SPANS struct spans before = blocked->spans[family];

		blocked->spans[family] = spans_subtract(&before, &holes->spans[family]);
	}
	blocked_free(holes);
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

static void add_allowances(struct blocked *holes, const struct bw_view *image,
			   enum bw_allowance kind)
{
	AUTO_ALLOWANCES struct allowances set = { 0 };
	const struct allowance *allowance;

	allowances_read(&set, image, kind);
	vec_for_each(allowance, &set.items)
		add_entry(holes, &allowance->entry);
}

static bool drops_sources(const struct list_options *options)
{
	return !(options->mode & BW_MODE_COUNT) && !options->allowlist &&
	       options->match != BW_MATCH_DESTINATION;
}

static void add_inverted(struct blocked *blocked, const struct list *list)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		AUTO_SPANS struct spans rest = local_complement(list, family);

		vec_append(&blocked->spans[family].items, rest.items.items, rest.items.count,
			   sizeof(struct bw_span));
	}
}

int blocked_now(struct blocked *blocked)
{
	AUTO_BLOCKED struct blocked spared = BLOCKED_EMPTY, allowed = BLOCKED_EMPTY;
	AUTO_LOADED struct loaded loaded = { 0 };
	const struct list_facts *facts;
	struct ban ban;

	if (loaded_open(&loaded))
		return -1;
	vec_for_each(facts, &loaded.policy.manifest.lists) {
		const struct list *list =
			facts->flags & FACTS_LEFT_OUT ? NULL : entries_of(&loaded, facts);

		if (!list && !(facts->flags & FACTS_LEFT_OUT))
			return -1;
		if (!list || !drops_sources(&list->options))
			continue;
		if (list->options.port_count)
			blocked->left_out += facts->entries;
		else
			(list->options.invert ? add_inverted : add_list)(blocked, list);
	}
	add_allowances(&spared, &loaded.policy.view, BW_ALLOW_SPARED);
	subtract(blocked, &spared);
	for (uint32_t at = 0; live_table_next(loaded.live.base, &at, &ban);)
		add_entry(ban.list == BW_LIVE_BAN ? blocked : &allowed, &ban.entry);
	add_allowances(&allowed, &loaded.policy.view, BW_ALLOW_LISTED);
	subtract(blocked, &allowed);
	return 0;
}

void blocked_free(struct blocked *blocked)
{
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		spans_free(&blocked->spans[family]);
}
