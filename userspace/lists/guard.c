// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/guard.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/message.h"
#include "lists/spans.h"

#define SHRINK_ENTRIES_MIN 100
#define GROWTH_SHARE 16
#define ADVICE "check the file, or pass --force to load it anyway"

static const struct space {
	const char *name;
	struct bw_addr start;
	unsigned int length;
} spaces[BW_FAMILIES] = {
	[BW_IPV4] = { "IPv4", { { 0 } }, 0 },
	[BW_IPV6] = { "2000::/3", { { 0x20000000 } }, 3 },
};

static u128 growth_limit(enum bw_family family)
{
	return (prefix_host_bits(spaces[family].length, family) + 1) / GROWTH_SHARE;
}

/* Whether @list could cover the limit, were none of its entries to overlap. It sorts nothing. */
static bool may_reach_limit(const struct list *list, enum bw_family family)
{
	const enum shape wide = family == BW_IPV4 ? SHAPE_RANGE4 : SHAPE_OTHER;
	const u128 limit = growth_limit(family);
	u128 total = list->items[SHAPE_HOST4 + family].count;

	for (size_t i = 0; i < list->items[wide].count && total < limit; i++) {
		const struct entry entry = list_entry(list, wide, i, NULL);

		if (!entry.scope.protocol)
			total += MIN(span_width(&entry.src, family), limit) + 1;
	}
	return total >= limit;
}

static int check_growth(const struct list *fresh, const struct list *old, enum bw_family family)
{
	const struct space *space = &spaces[family];
	const struct bw_span window = prefix_span(&space->start, space->length, family);
	AUTO_SPANS struct spans now = spans_of_list(fresh, family);
	AUTO_SPANS struct spans before = spans_of_list(old, family);
	AUTO_SPANS struct spans gained = spans_subtract(&now, &before);
	AUTO_SPANS struct spans inside = spans_intersect(&gained, &window);
	const u128 count = spans_count(&inside), limit = growth_limit(family);

	if (count < limit)
		return 0;
	return fail("list %s newly covers a further %.0f%% of %s; " ADVICE, fresh->name,
		    100.0 / GROWTH_SHARE * (double)count / (double)limit, space->name);
}

int guard_check(const struct list *fresh, uint64_t old_entries, const struct list *old)
{
	const uint64_t entries = list_count(fresh);

	if (old_entries && !entries)
		return fail("list %s had %" PRIu64 " %s and is now empty; " ADVICE, fresh->name,
			    old_entries, entry_or_entries(old_entries));
	if (old_entries >= SHRINK_ENTRIES_MIN && entries * 2 < old_entries)
		return fail("list %s lost over half of its entries, from %" PRIu64 " to %" PRIu64
			    "; " ADVICE,
			    fresh->name, old_entries, entries);
	for (enum bw_family family = 0; old && family < BW_FAMILIES; family++)
		if (may_reach_limit(fresh, family) && check_growth(fresh, old, family))
			return -1;
	return 0;
}
