// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/summary.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/units.h"
#include "lists/local.h"
#include "lists/syntax.h"
#include "policy/allowlist.h"
#include "report/differences.h"
#include "report/terminal.h"

#define EXAMPLES 8

static void name_removed(const struct bw_view *old, const struct bw_view *fresh, const char *verb)
{
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(old, &infos);

	for (uint32_t i = 0; i < count; i++)
		if (!view_find_list(fresh, infos[i].name))
			report("%s list %s (%llu %s)", verb, infos[i].name, infos[i].entries,
			       entry_or_entries(infos[i].entries));
}

void summary_loaded(const struct bw_view *old, const struct bw_view *fresh, size_t bytes)
{
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(fresh, &infos);
	uint64_t entries = 0;

	for (uint32_t i = 0; i < count; i++)
		entries += infos[i].entries;
	report("loaded %" PRIu64 " %s from %u list%s into %s", entries, entry_or_entries(entries),
	       count, plural(count), bytes_format(bytes).text);
	name_removed(old, fresh, "removed");
}

static void tell_local(const struct build_notes *notes, bool is_configured)
{
	AUTO_FREE char *blocks = NULL;

	for (uint32_t rest = notes->spared; rest; rest &= rest - 1) {
		const struct entry block = local_block(__builtin_ctz(rest));

		must_append(&blocks, "%s%s", blocks ? ", " : "", entry_format(&block).text);
	}
	if (blocks)
		say("spared the local blocks %s; %s would block them", blocks,
		    is_configured ? "`bogons = yes`" : "--bogons");
	for (size_t i = 0; i < MIN(notes->honoured, ARRAY_SIZE(notes->first)); i++)
		say("%s:%u: %s is local address space, and is blocked as written",
		    notes->first[i].list->path, notes->first[i].line,
		    entry_format(&notes->first[i].entry).text);
	if (notes->honoured > ARRAY_SIZE(notes->first))
		say("%" PRIu64 " more entries in local address space are blocked as written",
		    notes->honoured - ARRAY_SIZE(notes->first));
}

static void tell_spared(const struct bw_view *image, const struct allowances *set)
{
	const struct allowance *spared;
	AUTO_FREE char *hosts = NULL;
	uint32_t count = 0;

	vec_for_each(spared, &set->items) {
		if (image_holds_host(image, &spared->entry) && count++ < EXAMPLES)
			must_append(&hosts, "%s%s (%s)", hosts ? ", " : "",
				    entry_format(&spared->entry).text,
				    allowance_source(set, spared));
	}
	if (count)
		say("spared %s%s, although listed", hosts, count > EXAMPLES ? " and more" : "");
}

static void tell_approximate(const struct bw_view *image)
{
	const uint32_t kinds = bw_view_header(image)->approx.kinds;
	double rate;

	if (!kinds)
		return;
	rate = MIN(approx_fill(image).rate * approx_keys_per_packet(kinds), 1);
	say("approximate: about 1 in %.0f (%.2g%%) of %s by mistake", 1 / rate, rate * 100,
	    kinds == 1U << BW_TEXT ? "unlisted keys will read \"maybe\"" :
				     "innocent sources will be dropped");
}

void summary_cautions(const struct bw_view *image, const struct build_notes *notes,
		      const struct allowances *set, bool is_configured)
{
	tell_local(notes, is_configured);
	if (set)
		tell_spared(image, set);
	tell_approximate(image);
}

/* An inverted list blocks all of a family of which it holds nothing. */
static void tell_shut_out(const struct vec *lists)
{
	const struct list *list;

	vec_for_each(list, lists) {
		const size_t held[BW_FAMILIES] = {
			[BW_IPV4] = list->items[ITEM_HOST4].count + list->items[ITEM_RANGE4].count,
			[BW_IPV6] = list->items[ITEM_HOST6].count + list->items[ITEM_OTHER].count,
		};

		for (enum bw_family family = 0; list->options.invert && family < BW_FAMILIES;
		     family++)
			if (!held[family])
				say("list %s is inverted and holds no %s address, so it shuts out all of %s%s",
				    list->name, family_name(family), family_name(family),
				    list->options.port_count ? " from its ports" : "");
	}
}

static void tell_lists(struct change *change)
{
	const struct bw_view fresh = change_view(change);

	if (change->request.dry_run) {
		differences_show(change);
		if (fresh.base)
			name_removed(&change->old.view, &fresh, "would remove");
	} else if (change->is_void) {
		say("no lists are loaded; `bloomwall load` loads some");
	} else if (change->lists_change) {
		summary_loaded(&change->old.view, &fresh, change->map_bytes);
	} else if (change->sets_lists) {
		report("these lists are in force already");
	}
}

static void tell_limits(const struct change *change)
{
	AUTO_VEC struct vec before = generation_limits(&change->old.generation);
	AUTO_VEC struct vec after = generation_limits(&change->next);
	const bool dry_run = change->request.dry_run;
	const struct limit *limit;

	vec_for_each(limit, &after) {
		const struct limit *was = limits_find(&before, limit->name);
		AUTO_FREE char *keys = limit_describe(limit);

		if (!was || !limit_equal(was, limit))
			report("%s limit %s: %s", dry_run ? "would set" : "set", limit->name, keys);
	}
	vec_for_each(limit, &before)
		if (!limits_find(&after, limit->name))
			report("%s limit %s", dry_run ? "would remove" : "removed", limit->name);
}

static void tell_end(const struct load_request *request)
{
	if (request->dry_run)
		report("dry run: nothing was changed");
	else if (request->trial)
		report("on trial: run `bloomwall confirm` within %s, or this is undone",
		       duration_format(request->trial).text);
}

void summary_of_limit(const struct change *change)
{
	if (change->lists_change)
		tell_limits(change);
	else
		report("this limit is in force already");
	tell_end(&change->request);
}

void summary_of_change(struct change *change)
{
	const struct load_request *request = &change->request;
	const struct bw_view fresh = change_view(change);
	const size_t allowed = change->allowlist.items.count;

	tell_lists(change);
	tell_limits(change);
	if (request->allowlist || change->allowlist_changes || (allowed && request->dry_run))
		report("the allowlist %s %zu %s", change->allowlist_changes ? "has" : "keeps its",
		       allowed, entry_or_entries(allowed));
	if (fresh.base && (change->lists_change || request->dry_run))
		summary_cautions(&fresh, &change->notes, &change->spared, !change->next.by_hand);
	if (change->lists_change && !change->is_void)
		tell_shut_out(&change->lists);
	if (request->dry_run && change->link)
		report("would attach to %s", change->link->name);
	tell_end(request);
}

int summary_of_refresh(const struct refresh *refresh, struct change *change, int result)
{
	const struct held_list *held;

	vec_for_each(held, &refresh->fetched)
		report("%s: fetched %" PRIu64 " %s", held->name, held->count,
		       entry_or_entries(held->count));
	if (!result)
		summary_of_change(change);
	if (!refresh->failure)
		return result;
	/* It was printed when it happened. */
	snprintf(terminal.cause, sizeof(terminal.cause), "%s", refresh->failure);
	return -1;
}
