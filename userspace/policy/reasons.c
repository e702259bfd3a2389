// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/reasons.h"

#include <stdlib.h>

#include "bans/live_search.h"
#include "lists/groups.h"
#include "lists/local.h"
#include "lists/slice.h"

static bool bears_on(const struct entry *entry, const struct entry *subject)
{
	const struct entry own = entry_for_family(entry, subject->family);

	if (subject->scope.protocol)
		return reason_applies(entry, subject);
	return own.family == subject->family && span_overlaps(&own.src, &subject->src);
}

bool reason_applies(const struct entry *entry, const struct entry *subject)
{
	const struct bw_flow flow = entry_to_flow(subject);

	return flow.protocol ? entry_holds(entry, &flow) : !entry->scope.protocol;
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

static void find_in_run(struct reasons *reasons, const struct list *list, enum shape shape,
			struct run run, const struct entry *subject)
{
	for (; run.first < run.end; run.first++) {
		struct list_reason reason = { .list = list };

		reason.entry = list_entry(list, shape, run.first, &reason.line);
		if (!bears_on(&reason.entry, subject))
			continue;
		reason.applies = ports_hold(&list->options, &reason.entry, subject);
		reason.local_block = block_cut_at(list, &reason.entry, subject);
		if (reason.applies || !subject->scope.protocol)
			*vec_push(&reasons->lists, struct list_reason) = reason;
	}
}

static void find_in_shape(struct reasons *reasons, const struct list *list, enum shape shape,
			  const struct entry *subject)
{
	const struct bw_flow flow = entry_to_flow(subject);
	const size_t count = list->items[shape].count;
	const uint32_t group = group_of_source(count, shape, &flow);

	if (!entry_is_key(subject)) {
		find_in_run(reasons, list, shape, (struct run){ 0, count }, subject);
		return;
	}
	find_in_run(reasons, list, shape, record_group(list, shape, group), subject);
	if (shape >= SHAPE_RANGE4 && group != GROUP_OF_WIDE_RANGES)
		find_in_run(reasons, list, shape, record_group(list, shape, GROUP_OF_WIDE_RANGES),
			    subject);
}

static int compare_places(const void *left, const void *right)
{
	const struct list_reason *a = left, *b = right;

	if (a->list != b->list)
		return a->list < b->list ? -1 : 1;
	return (a->line > b->line) - (a->line < b->line);
}

void reasons_find(struct reasons *reasons, const struct bw_filter *filter,
		  const struct entry *subject)
{
	const struct bw_view *image = &filter->slot[BW_SLOT_LISTS];
	const struct bw_header *header = bw_view_header(image);
	AUTO_ALLOWANCES struct allowances all = { 0 };
	const struct allowance *allowance;
	const struct list *list;
	AUTO_VEC struct vec bans = { 0 };
	const struct ban *ban;

	record_open(&reasons->record, header);
	vec_for_each(list, &reasons->record.lists)
		for (enum shape shape = 0; shape < SHAPES; shape++)
			if (shape != SHAPE_TEXT && !list->options.allowlist)
				find_in_shape(reasons, list, shape, subject);
	reasons->incomplete = header && (header->lists.count != reasons->record.lists.count ||
					 header->approx.kinds & 1U << (BW_HOST4 + subject->family));
	if (reasons->lists.count)
		qsort(reasons->lists.items, reasons->lists.count, sizeof(struct list_reason),
		      compare_places);
	live_table_search(filter->slot[BW_SLOT_LIVE].base, &subject->src, subject->family, &bans);
	vec_for_each(ban, &bans)
		if (bears_on(&ban->entry, subject))
			*vec_push(&reasons->bans, struct ban) = *ban;
	allowances_read(&all, image, BW_ALLOW_LISTED);
	allowances_read(&all, image, BW_ALLOW_SPARED);
	vec_for_each(allowance, &all.items)
		if (bears_on(&allowance->entry, subject))
			allowances_add(&reasons->allowances, allowance,
				       allowance_source(&all, allowance));
}

static void find_text_in_list(struct reasons *reasons, const struct list *list, const char *text)
{
	const struct item_text *items = list->items[SHAPE_TEXT].items;
	const uint32_t group = group_of_text(list->items[SHAPE_TEXT].count, text, strlen(text));

	for (struct run run = record_group(list, SHAPE_TEXT, group); run.first < run.end;
	     run.first++)
		if (items[run.first].length == strlen(text) &&
		    slice_is(list_item_bytes(list, SHAPE_TEXT, run.first), text))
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

	record_open(&reasons->record, bw_view_header(&filter->slot[BW_SLOT_LISTS]));
	vec_for_each(list, &reasons->record.lists)
		find_text_in_list(reasons, list, text);
}

void reasons_free(struct reasons *reasons)
{
	vec_free(&reasons->lists);
	vec_free(&reasons->bans);
	allowances_free(&reasons->allowances);
	record_close(&reasons->record);
}
