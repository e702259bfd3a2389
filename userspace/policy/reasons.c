// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/reasons.h"

#include <stdlib.h>

#include "bans/live_search.h"
#include "bans/of_limits.h"
#include "image/image.h"
#include "lists/groups.h"
#include "lists/local.h"
#include "lists/remarks.h"
#include "lists/slice.h"
#include "lists/spans.h"

static bool scopes_overlap(const struct bw_scope *a, const struct bw_scope *b)
{
	return a->protocol == b->protocol && span_overlaps(&a->dst, &b->dst) &&
	       a->src_port_first <= b->src_port_last && b->src_port_first <= a->src_port_last &&
	       a->dst_port_first <= b->dst_port_last && b->dst_port_first <= a->dst_port_last;
}

static bool bears_on(const struct entry *entry, const struct entry *subject)
{
	const struct entry own = entry_for_family(entry, subject->family);
	const struct entry asked = entry_for_family(subject, own.family);

	return own.family == asked.family && span_overlaps(&own.src, &asked.src) &&
	       (!own.scope.protocol || !asked.scope.protocol ||
		scopes_overlap(&own.scope, &asked.scope));
}

/* Whether @entry bears on @subject, and was not found for its first family. */
static bool is_new(const struct entry *entry, const struct entry *subject, bool is_second_family)
{
	return bears_on(entry, subject) &&
	       !(is_second_family && entry->family == ENTRY_BOTH_FAMILIES);
}

bool reason_applies(const struct entry *entry, const struct entry *subject)
{
	return (subject->scope.protocol || !entry->scope.protocol) && bears_on(entry, subject);
}

bool subject_has_destination(const struct entry *subject)
{
	return subject->scope.protocol && span_prefix_length(&subject->scope.dst, subject->family);
}

/* The addresses of a flow entry change places, and its ports stay. */
static struct entry addresses_swapped(struct entry entry)
{
	const struct bw_span src = entry.src;

	if (entry.scope.protocol) {
		entry.src = entry.scope.dst;
		entry.scope.dst = src;
	}
	return entry;
}

struct entry entry_mirror(const struct entry *entry)
{
	struct entry mirror = addresses_swapped(*entry);

	mirror.scope.src_port_first = entry->scope.dst_port_first;
	mirror.scope.src_port_last = entry->scope.dst_port_last;
	mirror.scope.dst_port_first = entry->scope.src_port_first;
	mirror.scope.dst_port_last = entry->scope.src_port_last;
	return mirror;
}

static bool ports_hold(const struct list_options *options, const struct entry *entry,
		       const struct entry *subject)
{
	for (unsigned int i = 0; i < options->port_count; i++) {
		struct entry narrowed = *entry;

		if (entry_limit_ports(&narrowed, &options->ports[i]) &&
		    reason_applies(&narrowed, subject))
			return true;
	}
	return !options->port_count && reason_applies(entry, subject);
}

static int block_cut_at(const struct list *list, const struct entry *entry,
			const struct entry *subject)
{
	const struct entry own = entry_for_family(entry, subject->family);
	uint32_t blocks = local_touch(&own.src, subject->family, &list->options).spared;

	for (; blocks; blocks &= blocks - 1) {
		const struct entry block = local_block(__builtin_ctz(blocks));

		if (span_overlaps(&block.src, &subject->src))
			return __builtin_ctz(blocks);
	}
	return -1;
}

/* One list, and one of the key's addresses. For a destination, @subject has them swapped. */
struct search {
	struct vec *found, *exceptions;
	struct list_reason kind;
	struct entry subject;
	bool is_second_family; /* entries of both families have been found */
};

/* With `match = both`, the search for the source has these already. */
static bool is_found_twice(const struct search *search, const struct entry *entry)
{
	return search->kind.of_destination && search->kind.list->options.match == BW_MATCH_BOTH &&
	       !entry->scope.protocol == !search->subject.scope.protocol;
}

static void consider(const struct search *search, struct list_reason reason)
{
	const struct entry *subject = &search->subject;
	const struct entry entry =
		reason.of_destination ? addresses_swapped(reason.entry) : reason.entry;
	const struct entry everything = entry_from_span(
		prefix_span(&(struct bw_addr){ { 0 } }, 0, subject->family), subject->family);

	if (!is_new(&entry, subject, search->is_second_family) || is_found_twice(search, &entry))
		return;
	reason.applies = ports_hold(&reason.list->options, &entry, subject);
	if (reason.lacking || !reason.list->options.invert)
		reason.local_block =
			block_cut_at(reason.list, reason.lacking ? &everything : &entry, subject);
	if (reason.applies || !subject->scope.protocol)
		*vec_push(search->found, struct list_reason) = reason;
}

static void find_in_run(const struct search *search, enum item_type type, struct run run)
{
	for (struct list_reason reason = search->kind; run.first < run.end; run.first++) {
		reason.entry = list_entry(reason.list, type, run.first, &reason.line);
		consider(search, reason);
	}
}

/* The groups go by an entry's source, which tells nothing of a flow entry's destination. */
static void find_in_type(const struct search *search, enum item_type type)
{
	const struct list *list = search->kind.list;
	const bool has_flows = type == ITEM_TUPLE4 || type == ITEM_TUPLE6 || type == ITEM_OTHER;
	struct run runs[RUNS_NEAR] = { { 0, list->items[type].count } };

	if (!search->kind.of_destination || !has_flows)
		entries_runs_near(list, type, &search->subject, runs);
	for (size_t i = 0; i < RUNS_NEAR; i++)
		find_in_run(search, type, runs[i]);
}

/* The reasons from @first on are an inverted list's entries. */
static void find_lack(const struct search *search, size_t first)
{
	const enum bw_family family = search->subject.family;
	const struct list_reason *found = search->found->items;
	AUTO_SPANS struct spans asked = { .family = family }, held = { .family = family },
				rest = { 0 };
	struct list_reason reason = search->kind;

	spans_add(&asked, &search->subject.src);
	for (size_t i = first; i < search->found->count; i++)
		spans_add(&held, &found[i].entry.src);
	spans_merge(&held);
	rest = spans_subtract(&asked, &held);
	reason.lacking = true;
	reason.entry = entry_from_span(search->subject.src, family);
	if (rest.items.count)
		consider(search, reason);
}

static void find_exceptions(const struct search *search)
{
	struct list_reason row = search->kind;
	size_t at = 0;

	while (remarks_next_exception(row.list, &search->subject, &at, &row.entry, &row.line))
		if (!is_found_twice(search, &row.entry))
			*vec_push(search->exceptions, struct list_reason) = row;
}

static void find_in_list(const struct search *search)
{
	const struct list_options *options = &search->kind.list->options;
	const size_t first = search->found->count;

	if (options->allowlist ||
	    options->match ==
		    (search->kind.of_destination ? BW_MATCH_SOURCE : BW_MATCH_DESTINATION))
		return;
	for (enum item_type type = 0; type < ITEM_TYPES; type++)
		if (type != ITEM_TEXT)
			find_in_type(search, type);
	if (options->invert)
		find_lack(search, first);
	find_exceptions(search);
}

static bool applies_elsewhere(const struct bw_filter *filter, const struct list *list)
{
	const struct bw_view *image = &filter->slot[BW_SLOT_LISTS];
	const uint32_t number = filter->zones_off ? view_find_list(image, list->name) : 0;
	const struct bw_list_info *infos;

	view_lists(image, &infos);
	return number && bw_zone_is_off(infos[number - 1].zone, filter->zones_off);
}

static bool is_exempt(const struct bw_exempt *exempt, const struct entry *subject)
{
	for (uint32_t i = 0; i < exempt->count && i < BW_EXEMPT_MAX; i++) {
		const struct bw_span *span = &exempt->range[i].span;

		if (exempt->range[i].family == subject->family &&
		    (span_covers(span, &subject->src) ||
		     (subject_has_destination(subject) && span_covers(span, &subject->scope.dst))))
			return true;
	}
	return false;
}

/*
 * Adds the bans and allowances that bear on @subject. To ask about a destination, @subject is the
 * mirror of the flow @besides: then it adds only allowances that the flow itself did not find.
 */
static void find_overrides(struct reasons *reasons, const struct bw_filter *filter,
			   const struct entry *subject, const struct entry *besides,
			   bool is_second_family)
{
	const struct bw_view *image = &filter->slot[BW_SLOT_LISTS];
	AUTO_ALLOWANCES struct allowances all = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	const struct allowance *allowance;
	const struct ban *ban;

	live_table_search(filter->slot[BW_SLOT_LIVE].base, &subject->src, subject->family, &bans);
	vec_for_each(ban, &bans)
		if (is_new(&ban->entry, subject, is_second_family) &&
		    (!besides || (ban->list == BW_LIVE_ALLOW && !bears_on(&ban->entry, besides))))
			*vec_push(&reasons->bans, struct ban) = *ban;
	allowances_read(&all, image, BW_ALLOW_LISTED);
	allowances_read(&all, image, BW_ALLOW_SPARED);
	vec_for_each(allowance, &all.items)
		if (is_new(&allowance->entry, subject, is_second_family) &&
		    !(besides && bears_on(&allowance->entry, besides)))
			allowances_add(&reasons->allowances, allowance,
				       allowance_source(&all, allowance));
}

static int compare_places(const void *left, const void *right)
{
	const struct list_reason *a = left, *b = right;

	if (a->list != b->list)
		return a->list < b->list ? -1 : 1;
	return (a->line > b->line) - (a->line < b->line);
}

static void find_for_family(struct reasons *reasons, const struct bw_filter *filter,
			    const struct entry *subject, bool is_second_family)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const struct entry reply = entry_mirror(subject);
	const struct list_reason *reason;
	bool lists_destination = false;
	const struct list *list;

	vec_for_each(list, &reasons->loaded.lists) {
		struct search search = { &reasons->lists,
					 &reasons->exceptions,
					 { .list = list,
					   .elsewhere = applies_elsewhere(filter, list),
					   .exempt = is_exempt(&list->options.exempt, subject),
					   .local_block = -1 },
					 *subject,
					 is_second_family };

		find_in_list(&search);
		search.kind.of_destination = true;
		search.subject = addresses_swapped(*subject);
		if (!subject->scope.protocol || subject_has_destination(subject))
			find_in_list(&search);
	}
	if (header && header->approx.kinds & 1U << (BW_HOST4 + subject->family))
		reasons->approximate = true;
	find_overrides(reasons, filter, subject, NULL, is_second_family);
	vec_for_each(reason, &reasons->lists)
		lists_destination |= reason->of_destination;
	if (lists_destination && subject->scope.protocol)
		find_overrides(reasons, filter, &reply, subject, is_second_family);
}

static void find_limit_bans(struct reasons *reasons, const struct slots *slots,
			    const struct entry *subject)
{
	AUTO_VEC struct vec bans = { 0 };
	const struct ban *ban;

	bans_of_limits(slots_limiter(slots), &bans);
	vec_for_each(ban, &bans)
		if (bears_on(&ban->entry, subject))
			*vec_push(&reasons->bans, struct ban) = *ban;
}

void reasons_find(struct reasons *reasons, const struct slots *slots, const struct entry *subject)
{
	const struct bw_filter *filter = &slots->filter;
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	bool is_second_family = false;

	loaded_lists_open(&reasons->loaded, header);
	reasons->unrecorded = header && header->lists.count != reasons->loaded.lists.count;
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct entry own = entry_for_family(subject, family);

		if (own.family != family)
			continue;
		find_for_family(reasons, filter, &own, is_second_family);
		is_second_family = true;
	}
	find_limit_bans(reasons, slots, subject);
	if (reasons->lists.count)
		qsort(reasons->lists.items, reasons->lists.count, sizeof(struct list_reason),
		      compare_places);
}

static void find_text_in_list(struct reasons *reasons, const struct list *list, const char *text)
{
	const struct item_text *items = list->items[ITEM_TEXT].items;
	const uint32_t group = group_of_text(list->items[ITEM_TEXT].count, text, strlen(text));

	for (struct run run = entries_group(list, ITEM_TEXT, group); run.first < run.end;
	     run.first++)
		if (items[run.first].length == strlen(text) &&
		    slice_is(list_item_bytes(list, ITEM_TEXT, run.first), text))
			*vec_push(&reasons->lists, struct list_reason) = (struct list_reason){
				.list = list,
				.line = items[run.first].line,
				.applies = true,
				.local_block = -1,
			};
}

void reasons_find_text(struct reasons *reasons, const struct bw_filter *filter, const char *text)
{
	const struct list *list;

	loaded_lists_open(&reasons->loaded, bw_view_header(&filter->slot[BW_SLOT_LISTS]));
	vec_for_each(list, &reasons->loaded.lists)
		find_text_in_list(reasons, list, text);
}

void reasons_date(struct reasons *reasons, const struct bw_header *image,
		  const struct entry *subject)
{
	AUTO_VEC struct vec crossings = { 0 };
	const struct list_crossing *crossing;
	struct list_reason *reason;

	if (reasons->lists.count)
		timeline_find_last(&crossings, image->generation, subject);
	vec_for_each(reason, &reasons->lists)
		vec_for_each(crossing, &crossings)
			if (!reason->lacking && !strcmp(crossing->list, reason->list->name) &&
			    span_overlaps(&reason->entry.src, &subject->src))
				reason->since = *crossing;
}

void reasons_free(struct reasons *reasons)
{
	vec_free(&reasons->lists);
	vec_free(&reasons->exceptions);
	vec_free(&reasons->bans);
	allowances_free(&reasons->allowances);
	loaded_lists_close(&reasons->loaded);
}
