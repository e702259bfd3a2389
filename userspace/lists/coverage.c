// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/coverage.h"

#include <sys/param.h>

#include "base/sort.h"
#include "lists/local.h"
#include "lists/spans.h"

#define UNICAST4_LAST 0xdfffffffU

#define UNASSIGNED_HOLES_MIN 256
#define SITE_LENGTH 48

/* What IANA has handed to the regional registries. No other IPv6 space has senders. */
static const struct {
	uint32_t word;
	unsigned int length;
} registry_blocks[] = {
	{ 0x20010000, 16 }, { 0x20030000, 18 }, { 0x24000000, 11 }, { 0x26000000, 10 },
	{ 0x28000000, 12 }, { 0x2a000000, 11 }, { 0x2c000000, 12 },
};

static bool takes_most_packets(const struct entry *entry)
{
	const struct bw_scope *scope = &entry->scope;
	const double ports = (scope->src_port_last - scope->src_port_first + 1.0) *
			     (scope->dst_port_last - scope->dst_port_first + 1.0);

	return ports > 0x1p31 && !span_prefix_length(&scope->dst, entry->family);
}

/* The next entry of ITEM_OTHER whose sources count in @family. */
static bool next_wide(const struct list *list, enum bw_family family, struct list_cursor *cursor)
{
	while (list_next(list, cursor)) {
		if (!entry_has_family(&cursor->entry, family))
			continue;
		cursor->entry = entry_for_family(&cursor->entry, family);
		if (!cursor->entry.scope.protocol || list->options.fetched ||
		    takes_most_packets(&cursor->entry))
			return true;
	}
	return false;
}

/* A quarter of the size of a struct bw_span, for a list of a million prefixes. */
struct range4 {
	uint32_t first;
	uint32_t last;
};

static void add_range4(struct vec *ranges, uint32_t first, uint32_t last)
{
	*vec_push(ranges, struct range4) = (struct range4){ first, last };
}

/* Returns how many addresses @ranges hold, and sets how full that makes each region. */
static uint64_t count_ranges4(struct vec *ranges, uint8_t *region)
{
	const uint64_t size = (1ULL << 32) / COVERAGE_REGIONS;
	uint64_t held[COVERAGE_REGIONS] = { 0 }, counted_to = 0, total = 0;
	const struct range4 *range;

	sort_by_word(ranges, sizeof(*range), offsetof(struct range4, first));
	vec_for_each(range, ranges) {
		for (uint64_t at = MAX(range->first, counted_to); at <= range->last;
		     at = counted_to) {
			counted_to = MIN(range->last + 1ULL, (at / size + 1) * size);
			held[at / size] += counted_to - at;
		}
	}
	for (size_t i = 0; i < COVERAGE_REGIONS; i++) {
		region[i] = held[i] * UINT8_MAX / size;
		total += held[i];
	}
	return total;
}

/*
 * What is not public joins the list, and is then taken off the count. Single hosts are only
 * counted, which spares sorting them, so their repeats count twice.
 */
static double ipv4_share(const struct list *list, uint8_t *region)
{
	const size_t hosts = list->items[ITEM_HOST4].count + list->items[ITEM_TUPLE4].count;
	AUTO_VEC struct vec ranges = { 0 };
	const struct item_range4 *item;
	uint64_t not_public;

	add_range4(&ranges, UNICAST4_LAST + 1, UINT32_MAX);
	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		if (block.family == BW_IPV4)
			add_range4(&ranges, block.src.first.word[0], block.src.last.word[0]);
	}
	not_public = count_ranges4(&ranges, region);
	vec_reserve(&ranges, list->items[ITEM_RANGE4].count, sizeof(struct range4));
	vec_for_each(item, &list->items[ITEM_RANGE4])
		add_range4(&ranges, item->first, item->last);
	for (struct list_cursor at = { .type = ITEM_OTHER }; next_wide(list, BW_IPV4, &at);)
		add_range4(&ranges, at.entry.src.first.word[0], at.entry.src.last.word[0]);
	return MIN((double)(count_ranges4(&ranges, region) - not_public + hosts) /
			   (0x1p32 - (double)not_public),
		   1);
}

static struct spans ipv6_sources(const struct list *list)
{
	struct spans sources = { .family = BW_IPV6 };

	for (struct list_cursor at = { .type = ITEM_OTHER }; next_wide(list, BW_IPV6, &at);)
		spans_add(&sources, &at.entry.src);
	spans_merge(&sources);
	return sources;
}

static size_t count_wide_holes(const struct spans *set)
{
	const struct bw_span *spans = set->items.items;
	size_t holes = 0;

	for (size_t i = 1; i < set->items.count; i++)
		holes += span_width(&(struct bw_span){ spans[i - 1].last, spans[i].first },
				    BW_IPV6) > prefix_host_bits(SITE_LENGTH, BW_IPV6);
	return holes;
}

static struct bw_span block6(uint32_t word, unsigned int length)
{
	return prefix_span(&(struct bw_addr){ { word } }, length, BW_IPV6);
}

/*
 * A bogon feed holds most of 2000::/3, and in each registry's block leaves a hole for every network
 * that has been assigned. It drops no real sender there.
 */
static double ipv6_share(const struct list *list)
{
	const struct bw_span global = block6(0x20000000, 3);
	AUTO_SPANS struct spans sources = ipv6_sources(list);
	AUTO_SPANS struct spans unicast = spans_intersect(&sources, &global);
	const bool names_unassigned = spans_count(&unicast) > span_width(&global, BW_IPV6) / 2;
	u128 held = 0, all = 0;

	for (size_t i = 0; i < ARRAY_SIZE(registry_blocks); i++) {
		const struct bw_span block =
			block6(registry_blocks[i].word, registry_blocks[i].length);
		AUTO_SPANS struct spans inside = spans_intersect(&unicast, &block);

		all += span_width(&block, BW_IPV6) + 1;
		if (!names_unassigned || count_wide_holes(&inside) < UNASSIGNED_HOLES_MIN)
			held += spans_count(&inside);
	}
	return (double)held / (double)all;
}

struct coverage coverage_of(const struct list *list)
{
	struct coverage coverage;

	coverage.of[BW_IPV4] = ipv4_share(list, coverage.region);
	coverage.of[BW_IPV6] = ipv6_share(list);
	return coverage;
}

double coverage_moved(const struct coverage *now, const struct coverage *before)
{
	unsigned int gained = 0;

	for (size_t i = 0; i < COVERAGE_REGIONS; i++)
		gained += MAX(now->region[i] - before->region[i], 0);
	return (double)gained / (UINT8_MAX * COVERAGE_REGIONS);
}
