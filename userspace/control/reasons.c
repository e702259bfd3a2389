// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/reasons.h"

#include "image/live_table.h"
#include "image/local.h"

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

static void find_in_list(struct reasons *reasons, const struct list *list,
			 const struct bw_flow *flow)
{
	for (struct list_cursor at = { 0 }; list_next(list, &at);) {
		bool applies;

		if (!bears_on(&at.entry, flow))
			continue;
		applies = ports_hold(&list->options, &at.entry, flow);
		if (applies || !flow->protocol)
			*vec_push(&reasons->lists, struct list_reason) =
				(struct list_reason){ list, at.entry, at.line, applies,
						      block_cut_at(list, &at.entry, flow) };
	}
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

void reasons_find_text(struct reasons *reasons, const struct bw_filter *filter, const char *text)
{
	const size_t length = strlen(text);
	const struct item_text *item;
	const struct list *list;

	record_open(&reasons->record, bw_view_header(&filter->slot[BW_SLOT_LISTS]));
	vec_for_each(list, &reasons->record.lists)
		vec_for_each(item, &list->items[SHAPE_TEXT])
			if (item->length == length && item->offset + length <= list->text.count &&
			    !memcmp((const char *)list->text.items + item->offset, text, length))
				*vec_push(&reasons->lists, struct list_reason) =
					(struct list_reason){ .list = list,
							      .line = item->line,
							      .applies = true,
							      .local_block = -1 };
}

void reasons_free(struct reasons *reasons)
{
	vec_free(&reasons->lists);
	vec_free(&reasons->bans);
	allowances_free(&reasons->allowances);
	record_close(&reasons->record);
}
