// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/summary.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/units.h"
#include "policy/record.h"
#include "filter/lookup.h"
#include "lists/diff.h"
#include "lists/local.h"
#include "lists/syntax.h"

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

static void show_entries(char sign, const struct list *list)
{
	struct list_cursor cursor = { 0 };
	const struct item_text *text;
	uint64_t shown = 0;

	for (; shown < EXAMPLES && list_next(list, &cursor); shown++)
		report("  %c %s", sign, entry_format(&cursor.entry).text);
	for (text = list->items[SHAPE_TEXT].items; shown < MIN(EXAMPLES, list_count(list));
	     text++, shown++)
		report("  %c %.*s", sign, (int)text->length,
		       (const char *)list->text.items + text->offset);
	if (list_count(list) > shown)
		report("  %c and %" PRIu64 " more", sign, list_count(list) - shown);
}

static void show_difference(const struct list *before, const struct list *after)
{
	struct list added = { 0 }, removed = { 0 };

	list_difference(after, before, &added);
	list_difference(before, after, &removed);
	report("would %s list %s: %" PRIu64 " added, %" PRIu64 " removed",
	       before->path ? "reload" : "add", after->name, list_count(&added),
	       list_count(&removed));
	show_entries('+', &added);
	show_entries('-', &removed);
	list_free(&added);
	list_free(&removed);
}

void summary_changes(const struct bw_view *old, const struct bw_view *fresh,
		     const struct vec *lists)
{
	AUTO_RECORD struct record record = { 0 };
	const struct bw_list_info *infos, *old_infos;
	const uint32_t count = view_lists(fresh, &infos);

	view_lists(old, &old_infos);
	record_open(&record, bw_view_header(old));
	for (uint32_t i = 0; i < count; i++) {
		const struct list *before = lists_find(&record.lists, infos[i].name);
		const struct list *after = lists ? lists_find(lists, infos[i].name) : NULL;
		const uint32_t was = view_find_list(old, infos[i].name);
		const uint64_t had = was ? old_infos[was - 1].entries : 0;

		if (after && (!was || (before && list_count(before) == had)))
			show_difference(was ? before : &(struct list){ 0 }, after);
		else
			report("would %s list %s: %llu entries, now %" PRIu64,
			       was ? "reload" : "add", infos[i].name, infos[i].entries, had);
	}
	if (fresh->base)
		name_removed(old, fresh, "would remove");
}

void summary_allowlist(const struct allowances *set, bool kept)
{
	const struct allowance *allowance;
	uint64_t count = 0;

	vec_for_each(allowance, &set->items)
		count += allowance->kind == BW_ALLOW_LISTED;
	if (count || !kept)
		report("the allowlist %s %" PRIu64 " %s", kept ? "keeps its" : "has", count,
		       entry_or_entries(count));
}

static void tell_local(const struct build_notes *notes)
{
	AUTO_FREE char *blocks = NULL;

	for (uint32_t rest = notes->spared; rest; rest &= rest - 1) {
		const struct entry block = local_block(__builtin_ctz(rest));

		must_append(&blocks, "%s%s", blocks ? ", " : "", entry_format(&block).text);
	}
	if (blocks)
		say("spared the local blocks %s; --bogons would block them", blocks);
	for (size_t i = 0; i < MIN(notes->honoured, ARRAY_SIZE(notes->first)); i++)
		say("%s:%u: %s is local address space, and is blocked as written",
		    notes->first[i].list->path, notes->first[i].line,
		    entry_format(&notes->first[i].entry).text);
	if (notes->honoured > ARRAY_SIZE(notes->first))
		say("%" PRIu64 " more entries in local address space are blocked as written",
		    notes->honoured - ARRAY_SIZE(notes->first));
}

/* A flow that hides its ports meets every port rule, so this finds those too. */
static void tell_spared(const struct bw_view *image, const struct allowances *set)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LISTS] = *image };
	const struct allowance *spared;
	AUTO_FREE char *hosts = NULL;
	uint32_t count = 0;

	vec_for_each(spared, &set->items) {
		struct bw_flow flow = entry_to_flow(&spared->entry);
		struct bw_evidence alone, with_ports;

		if (spared->kind != BW_ALLOW_SPARED)
			continue;
		alone = bw_gather(&filter, &flow);
		flow.flags = BW_FLOW_HIDDEN;
		flow.protocol = BW_PROTOCOL_UNKNOWN;
		with_ports = bw_gather(&filter, &flow);
		if ((bw_evidence_any(&alone) || with_ports.hits) && count++ < EXAMPLES)
			must_append(&hosts, "%s%s (%s)", hosts ? ", " : "",
				    entry_format(&spared->entry).text,
				    allowance_source(set, spared));
	}
	if (count)
		say("spared %s%s, although listed", hosts, count > EXAMPLES ? " and more" : "");
}

static bool sysctl_is_on(const char *path)
{
	FILE *file = fopen(path, "re");
	const bool on = file && fgetc(file) == '1';

	if (file)
		fclose(file);
	return on;
}

static void tell_forwarding(const struct bw_view *image)
{
	const struct bw_list_info *infos;
	bool inbound = false;

	for (uint32_t i = view_lists(image, &infos); i--;)
		inbound |= infos[i].mode == BW_MODE_INBOUND;
	if (inbound && (sysctl_is_on("/proc/sys/net/ipv4/ip_forward") ||
			sysctl_is_on("/proc/sys/net/ipv6/conf/all/forwarding")))
		say("forwarding is on: an inbound list drops UDP replies to containers and routed hosts, which have no socket here");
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
		      const struct allowances *set)
{
	tell_local(notes);
	if (set) {
		tell_spared(image, set);
		tell_forwarding(image);
	}
	tell_approximate(image);
}
