// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/reasons.h"

#include <stdlib.h>

#include "bans/live_table.h"
#include "lists/groups.h"
#include "lists/local.h"
#include "lists/slice.h"

static bool bears_on(const struct entry *entry, const struct bw_flow *flow)
{
	if (flow->protocol)
		return entry_holds(entry, flow);
	return entry_has_family(entry, flow->family) && bw_span_holds(&entry->src, &flow->src);
}

static bool ports_hold(const struct list_options *options, const struct entry *entry,
		       const struct bw_flow *flow)
{
	for (unsigned int i = 0; i < options->port_count; i++) {
		struct entry narrowed = *entry;

		if (entry_limit_ports(&narrowed, &options->ports[i]) &&
		    entry_holds(&narrowed, flow))
			return true;
	}
	return !options->port_count && entry_holds(entry, flow);
}

static int block_cut_at(const struct list *list, const struct entry *entry,
			const struct bw_flow *flow)
{
	const struct entry own = entry_for_family(entry, flow->family);
	uint32_t blocks = local_touch(&own.src, flow->family, &list->options).spared;

	for (; blocks; blocks &= blocks - 1) {
		const struct entry block = local_block(__builtin_ctz(blocks));

		if (bw_span_holds(&block.src, &flow->src))
			return __builtin_ctz(blocks);
	}
	return -1;
}

static void find_in_group(struct reasons *reasons, const struct list *list, enum shape shape,
			  uint32_t group, const struct bw_flow *flow)
{
	for (struct run run = record_group(list, shape, group); run.first < run.end; run.first++) {
		struct list_reason reason = { .list = list };

		reason.entry = list_entry(list, shape, run.first, &reason.line);
		if (!bears_on(&reason.entry, flow))
			continue;
		reason.applies = ports_hold(&list->options, &reason.entry, flow);
		reason.local_block = block_cut_at(list, &reason.entry, flow);
		if (reason.applies || !flow->protocol)
			*vec_push(&reasons->lists, struct list_reason) = reason;
	}
}

static void find_in_list(struct reasons *reasons, const struct list *list,
			 const struct bw_flow *flow)
{
	for (enum shape shape = 0; shape < SHAPES; shape++) {
		const uint32_t group = group_of_source(list->items[shape].count, shape, flow);

		if (shape != SHAPE_TEXT)
			find_in_group(reasons, list, shape, group, flow);
		if (shape >= SHAPE_RANGE4 && group != GROUP_OF_WIDE_RANGES)
			find_in_group(reasons, list, shape, GROUP_OF_WIDE_RANGES, flow);
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct list_reason *a = left, *b = right;

	if (a->list != b->list)
		return a->list < b->list ? -1 : 1;
	return (a->line > b->line) - (a->line < b->line);
}

void reasons_find(struct reasons *reasons, const struct bw_filter *filter,
		  const struct bw_flow *flow)
{
	const struct bw_view *image = &filter->slot[BW_SLOT_LISTS];
	AUTO_ALLOWANCES struct allowances all = { 0 };
	const struct allowance *allowance;
	const struct list *list;
	struct ban ban;

	record_open(&reasons->record, bw_view_header(image));
	vec_for_each(list, &reasons->record.lists)
		find_in_list(reasons, list, flow);
	if (reasons->lists.count)
		qsort(reasons->lists.items, reasons->lists.count, sizeof(struct list_reason),
		      compare_places);
	for (uint32_t at = 0;
	     live_table_next(filter->slot[BW_SLOT_LIVE].base, LIVE_ALL, &at, &ban);)
		if (bears_on(&ban.entry, flow))
			*vec_push(&reasons->bans, struct ban) = ban;
	allowances_read(&all, image, BW_ALLOW_LISTED);
	allowances_read(&all, image, BW_ALLOW_SPARED);
	vec_for_each(allowance, &all.items)
		if (bears_on(&allowance->entry, flow))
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
