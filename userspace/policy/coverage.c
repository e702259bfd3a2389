// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/coverage.h"

#include <sys/param.h>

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

static struct spans wide_sources(const struct list *list, enum bw_family family)
{
	struct list_cursor cursor = { .shape = family == BW_IPV4 ? SHAPE_RANGE4 : SHAPE_OTHER };
	struct spans sources = { .family = family };

	while (list_next(list, &cursor)) {
		struct entry entry;

		if (!entry_has_family(&cursor.entry, family))
			continue;
		entry = entry_for_family(&cursor.entry, family);
		if (!entry.scope.protocol || list->options.fetched || takes_most_packets(&entry))
			spans_add(&sources, &entry.src);
	}
	spans_merge(&sources);
	return sources;
}

static void measure_regions(const struct spans *set, uint8_t *region)
{
	const uint64_t size = (1ULL << 32) / COVERAGE_REGIONS;
	uint64_t held[COVERAGE_REGIONS] = { 0 };
	const struct bw_span *span;

	vec_for_each(span, &set->items) {
		const uint64_t first = span->first.word[0], end = span->last.word[0] + 1ULL;

		for (uint64_t i = first / size; i * size < end; i++)
			held[i] += MIN(end, (i + 1) * size) - MAX(first, i * size);
	}
	for (size_t i = 0; i < COVERAGE_REGIONS; i++)
		region[i] = held[i] * UINT8_MAX / size;
}

/* Single hosts are only counted, which spares sorting them. Repeats then count twice. */
static double ipv4_share(const struct list *list, uint8_t *region)
{
	AUTO_SPANS struct spans sources = wide_sources(list, BW_IPV4);
	AUTO_SPANS struct spans closed = { .family = BW_IPV4 }, open = { 0 };
	const size_t hosts = list->items[SHAPE_HOST4].count + list->items[SHAPE_TUPLE4].count;

	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		if (block.family == BW_IPV4)
			spans_add(&closed, &block.src);
	}
	spans_add(&closed, &(struct bw_span){ { { UNICAST4_LAST + 1 } }, { { UINT32_MAX } } });
	spans_merge(&closed);
	open = spans_subtract(&sources, &closed);
	measure_regions(&open, region);
	return MIN((double)(spans_count(&open) + hosts) / (0x1p32 - (double)spans_count(&closed)),
		   1);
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
	AUTO_SPANS struct spans sources = wide_sources(list, BW_IPV6);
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
