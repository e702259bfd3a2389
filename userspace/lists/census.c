// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/census.h"

#include <stdlib.h>

#include "filter/local.h"
#include "lists/diff.h"

struct tally {
	struct census census;
	struct spans ranges[BW_FAMILIES];
	uint64_t lone_hosts[BW_FAMILIES]; /* that no range holds */
	bool touched[LOCAL_BLOCKS];
};

static void rank_width(struct census *census, const struct census_entry *candidate)
{
	const enum bw_family family = candidate->entry.family;
	const u128 width = span_width(&candidate->entry.src, family);
	struct census_entry *widest = census->widest[family];
	uint32_t place = census->widest_count[family];

	census->widest_count[family] += place < CENSUS_WIDEST;
	for (; place && span_width(&widest[place - 1].entry.src, family) < width; place--)
		if (place < CENSUS_WIDEST)
			widest[place] = widest[place - 1];
	if (place < CENSUS_WIDEST)
		widest[place] = *candidate;
}

static void count_host(struct tally *tally, const struct entry *host)
{
	if (spans_overlap(&tally->ranges[host->family], &host->src))
		return;
	tally->lone_hosts[host->family]++;
	if (!bw_addr_is_local(&host->src.first, host->family))
		return;
	for (size_t i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		tally->touched[i] |=
			block.family == host->family && span_overlaps(&block.src, &host->src);
	}
}

static void count_item(struct tally *tally, const struct list *list, enum item_type type,
		       size_t index)
{
	struct census_entry item;

	if (type == ITEM_TEXT) {
		tally->census.text_keys++;
		return;
	}
	item.entry = list_entry(list, type, index, &item.line);
	if (item.entry.scope.protocol) {
		tally->census.flows++;
	} else if (span_is_host(&item.entry.src)) {
		count_host(tally, &item.entry);
	} else {
		spans_add(&tally->ranges[item.entry.family], &item.entry.src);
		rank_width(&tally->census, &item);
	}
}

static void count_type(struct tally *tally, const struct list *list, enum item_type type)
{
	struct item_table seen = item_table_new(list, type);

	for (size_t index = 0; index < list->items[type].count; index++) {
		if (item_table_add(&seen, index) <= index)
			tally->census.duplicates++;
		else
			count_item(tally, list, type, index);
	}
	free(seen.slots);
}

struct census census_take(const struct list *list)
{
	struct tally tally = { .census.entries = list_count(list),
			       .ranges[BW_IPV6].family = BW_IPV6 };
	struct census *census = &tally.census;

	count_type(&tally, list, ITEM_RANGE4);
	count_type(&tally, list, ITEM_OTHER);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		spans_merge(&tally.ranges[family]);
	for (enum item_type type = 0; type < ITEM_RANGE4; type++)
		count_type(&tally, list, type);
	for (size_t i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		if (tally.touched[i] || spans_overlap(&tally.ranges[block.family], &block.src))
			census->local_blocks[census->local_block_count++] = block;
	}
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		census->addresses[family] =
			spans_count_text(&tally.ranges[family], tally.lone_hosts[family]);
		spans_free(&tally.ranges[family]);
	}
	return *census;
}
